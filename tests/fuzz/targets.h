#pragma once

#include <map>
#include <string>

namespace weir::fuzz {

// Each feeds any bytes to one of Weir's parsers. Only a fault of the parser throws or aborts.
using FuzzTarget = void (*)(const std::string& bytes);
const std::map<std::string, FuzzTarget>& FuzzTargets();

}  // namespace weir::fuzz
