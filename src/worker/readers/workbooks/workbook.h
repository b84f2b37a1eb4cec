#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "worker/readers/layout/file_row.h"
#include "worker/readers/workbooks/xlsx_cells.h"

namespace weir::worker {

// No part of a workbook, and no sheet's text, may unpack to more.
constexpr uint64_t kLargestUnpacked = uint64_t{2} << 30U;

// The sheets of a spreadsheet's file, whatever its format. Every method throws JobError.
class Workbook {
 public:
  struct Sheet {
    std::string name;
    bool hidden = false;
  };

  // `cells` start at column A. Rows without cells are left out. Returns false to stop.
  using CellsVisitor = std::function<bool(uint32_t row, std::vector<FileCell>& cells)>;

  explicit Workbook(std::string path) : path_(std::move(path)) {}
  Workbook(const Workbook&) = delete;
  Workbook& operator=(const Workbook&) = delete;
  virtual ~Workbook() = default;

  const std::vector<Sheet>& sheets() const { return sheets_; }
  const std::string& path() const { return path_; }

  // `sheet` is one of `sheets()`. Returns the merged cells that span several rows.
  virtual std::vector<CellRange> ReadSheet(const Sheet& sheet, const CellsVisitor& visit) = 0;

 protected:
  void AddSheet(Sheet sheet) { sheets_.push_back(std::move(sheet)); }
  size_t IndexOf(const Sheet& sheet) const { return static_cast<size_t>(&sheet - sheets_.data()); }

 private:
  std::string path_;
  std::vector<Sheet> sheets_;
};

// It goes by what the file is, and not by its name. It has at least one sheet.
std::unique_ptr<Workbook> OpenWorkbook(const std::string& path);

}  // namespace weir::worker
