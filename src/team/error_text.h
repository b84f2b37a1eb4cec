#pragma once

#include <exception>
#include <string>

namespace weir::team {

// With its place and its hint, as a run, an export or the audit log keeps it.
std::string ErrorInOneLine(const std::exception& error);

}  // namespace weir::team
