#include "team/error_text.h"

#include "base/diagnostic.h"

namespace weir::team {

std::string ErrorInOneLine(const std::exception& error) {
  const auto* own = dynamic_cast<const Error*>(&error);
  if (own == nullptr) return error.what();
  if (own->kind() == Error::Kind::kInterrupted) return "it was stopped";
  if (own->diagnostics().empty()) return error.what();
  const Diagnostic& first = own->diagnostics()[0];
  const std::string line = std::to_string(first.line);
  const std::string where = first.line == 0      ? ""
                            : first.file.empty() ? "line " + line + ": "
                                                 : first.file + ":" + line + ": ";
  return where + first.message + (first.hint.empty() ? "" : "; " + first.hint);
}

}  // namespace weir::team
