#pragma once

#include <string>

#include "worker/duck/connection.h"

namespace weir::worker {

// A DuckDB file, attached for as long as this lives.
class Attachment {
 public:
  // `options` are those of ATTACH.
  Attachment(Connection& connection, const std::string& path, const std::string& options);
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment();

  const std::string& name() const { return name_; }

 private:
  Connection& connection_;
  std::string name_;
};

}  // namespace weir::worker
