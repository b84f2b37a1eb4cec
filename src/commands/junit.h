#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/diagnostic.h"

namespace weir::commands {

struct JUnitCase {
  enum class Outcome { kPassed, kFailed, kError, kSkipped };

  std::string suite;
  std::string name;
  std::string node;
  std::string file;
  int line = 0;
  int64_t milliseconds = 0;
  Outcome outcome = Outcome::kPassed;
  std::vector<std::string>
      lines;  // The first is the message. For a case that has passed, its output.

  void AddLines(const std::vector<Diagnostic>& problems);
};

std::string WriteJUnit(const std::string& title, const std::vector<JUnitCase>& cases);

}  // namespace weir::commands
