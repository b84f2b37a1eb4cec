#include "worker/readers/workbooks/workbook.h"

#include "worker/duck/connection.h"
#include "worker/readers/workbooks/formats.h"

namespace weir::worker {

std::unique_ptr<Workbook> OpenWorkbook(const std::string& path) {
  std::unique_ptr<Workbook> workbook = OpenXls(path);
  if (!workbook) {
    ZipPackage package(path);
    workbook =
        package.Has("content.xml") ? OpenOds(std::move(package)) : OpenXlsx(std::move(package));
  }
  if (workbook->sheets().empty()) throw JobError(path + " has no sheet");
  return workbook;
}

}  // namespace weir::worker
