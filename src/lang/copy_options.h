#pragma once

#include <string>
#include <utility>
#include <vector>

// What Weir itself reads of the options of a COPY, which are given without their brackets.

namespace weir::lang {

// In lower case: the one that the options name, or else the extension of the path.
std::string FormatOfCopy(const std::string& options, const std::string& path);

struct SheetOptions {
  std::string name = "Sheet1";
  bool header = true;
  std::vector<std::pair<std::string, std::string>> formats;  // Columns, with their number formats.
  std::string unknown;                                       // An option that is none of these.
};

SheetOptions ReadSheetOptions(const std::string& options);

}  // namespace weir::lang
