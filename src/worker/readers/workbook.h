#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "worker/formats/xml.h"
#include "worker/readers/xlsx_cells.h"

struct zip;

namespace weir::worker {

// No part of a workbook, and no sheet's text, may unpack to more.
constexpr uint64_t kLargestUnpacked = uint64_t{2} << 30U;

// An .xlsx file. Only its shared strings are held in memory; a sheet is streamed.
class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string part;
    bool hidden = false;
  };

  // `cells` start at column A. Rows without cells are left out. Returns false to stop.
  using CellsVisitor = std::function<bool(uint32_t row, std::vector<FileCell>& cells)>;

  explicit Workbook(const std::string& path);

  const std::vector<Sheet>& sheets() const { return sheets_; }
  const std::string& path() const { return path_; }
  // Returns the merged cells that span several rows.
  std::vector<CellRange> ReadSheet(const Sheet& sheet, const CellsVisitor& visit);

 private:
  struct Relationship {
    std::string id;
    std::string type;
    std::string part;
  };

  void ParsePart(const std::string& part, const XmlHandlers& handlers);
  std::vector<Relationship> RelationshipsOf(const std::string& part);
  void ReadStrings(const std::string& part);
  void ReadStyles(const std::string& part);
  FileCell ReadValue(std::string_view type, size_t style, std::string_view value) const;
  void MarkFormula(FileCell& cell, std::string_view type, std::string_view saved) const;

  std::string path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::vector<Sheet> sheets_;
  bool since_1904_ = false;
  bool awaits_calculation_ = false;  // Its writer left the formulas to whoever opens it.
  std::string strings_;              // All of them, end to end.
  std::vector<uint32_t> string_starts_ = {0};
  std::vector<NumberFormat> styles_;
};

}  // namespace weir::worker
