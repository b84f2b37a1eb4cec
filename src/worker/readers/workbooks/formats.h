#pragma once

#include <memory>
#include <string>

#include "worker/readers/workbooks/workbook.h"
#include "worker/readers/workbooks/zip_package.h"

// Each format of workbook is in a file of its own.

namespace weir::worker {

std::unique_ptr<Workbook> OpenXlsx(ZipPackage package);
std::unique_ptr<Workbook> OpenOds(ZipPackage package);
// Null unless it is a compound file, as those of Excel 97 to 2003 are.
std::unique_ptr<Workbook> OpenXls(const std::string& path);

}  // namespace weir::worker
