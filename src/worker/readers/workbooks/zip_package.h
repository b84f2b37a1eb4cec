#pragma once

#include <memory>
#include <string>

#include "worker/formats/xml.h"

struct zip;

namespace weir::worker {

// The ZIP file of an .xlsx or .ods workbook. Every method throws JobError.
class ZipPackage {
 public:
  explicit ZipPackage(const std::string& path);

  const std::string& path() const { return path_; }
  bool Has(const std::string& part) const;
  void Parse(const std::string& part, const XmlHandlers& handlers);

 private:
  std::string path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace weir::worker
