#include "base/diagnostic.h"

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <system_error>
#include <tuple>

#include <fmt/core.h>

#include "base/text.h"

namespace weir {
namespace {

// Each problem is located by reading its file, and keeps a copy of its line.
constexpr size_t kMostProblems = 1'000;
constexpr size_t kLongestShownLine = 10'000;

}  // namespace

Diagnostic Diagnose(std::string code, const Location& where, std::string message,
                    std::string hint) {
  Diagnostic diagnostic;
  diagnostic.code = std::move(code);
  diagnostic.message = std::move(message);
  diagnostic.hint = std::move(hint);
  if (where.file == nullptr) return diagnostic;

  const std::string_view text = where.file->text;
  const size_t offset = std::min(where.offset, text.size());
  const std::string_view before = text.substr(0, offset);
  const size_t start = before.rfind('\n') + 1;  // npos wraps to the start of the file.
  const size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
  diagnostic.file = where.file->name;
  diagnostic.line = 1 + static_cast<int>(std::ranges::count(before, '\n'));
  diagnostic.column = 1 + static_cast<int>(CountCharacters(before.substr(start)));
  diagnostic.width =
      static_cast<int>(CountCharacters(text.substr(offset, std::min(where.length, end - offset))));
  if (end - start <= kLongestShownLine) diagnostic.source_line = text.substr(start, end - start);
  return diagnostic;
}

std::string PlaceOf(const Diagnostic& problem) {
  if (problem.file.empty()) return {};
  return problem.file + (problem.line > 0 ? fmt::format(":{}: ", problem.line) : ": ");
}

void Problems::Add(Diagnostic diagnostic) {
  if (diagnostic.severity == Severity::kError) ++error_count_;
  if (diagnostic.node.empty()) diagnostic.node = node_;
  diagnostics_.push_back(std::move(diagnostic));
}

void Problems::AddError(std::string code, const Location& where, std::string message,
                        std::string hint) {
  if (error_count_ < kMostProblems)
    return Add(Diagnose(std::move(code), where, std::move(message), std::move(hint)));
  if (error_count_++ == kMostProblems)
    diagnostics_.push_back(Diagnose("limit", {}, "only the first 1,000 errors are shown"));
}

void Problems::AddWarning(std::string code, const Location& where, std::string message,
                          std::string hint) {
  if (diagnostics_.size() >= kMostProblems) return;
  Diagnostic diagnostic = Diagnose(std::move(code), where, std::move(message), std::move(hint));
  diagnostic.severity = Severity::kWarning;
  Add(std::move(diagnostic));
}

std::vector<Diagnostic> Problems::Sorted() const {
  const auto identity = [](const Diagnostic& d) {
    return std::tie(d.file, d.line, d.column, d.message);
  };
  std::vector<Diagnostic> sorted = diagnostics_;
  std::ranges::sort(sorted, {}, identity);
  const auto same = [&](const Diagnostic& a, const Diagnostic& b) {
    return identity(a) == identity(b);
  };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), same), sorted.end());
  return sorted;
}

Error::Error(Kind kind, std::vector<Diagnostic> diagnostics)
    : std::runtime_error(diagnostics.empty() ? "interrupted" : diagnostics.front().message),
      kind_(kind),
      diagnostics_(std::move(diagnostics)) {}

Error Error::Failed(std::string message, std::string hint) {
  return {Kind::kFailed, {Diagnose("failed", {}, std::move(message), std::move(hint))}};
}

Error Error::Refused(std::string message, std::string hint) {
  return {Kind::kRefused, {Diagnose("usage", {}, std::move(message), std::move(hint))}};
}

Error Error::NotFound(std::string message, std::string hint) {
  return {Kind::kRefused, {Diagnose(kNotFound, {}, std::move(message), std::move(hint))}};
}

Error Error::Conflict(std::string message, std::string hint) {
  return {Kind::kRefused, {Diagnose(kConflict, {}, std::move(message), std::move(hint))}};
}

Error Error::Coded(const char* code, std::string message, std::string hint) {
  return {Kind::kRefused, {Diagnose(code, {}, std::move(message), std::move(hint))}};
}

Error Error::Interrupted() {
  return {Kind::kInterrupted, {}};
}

Error Error::System(const std::string& action) {
  const std::string cause = std::generic_category().message(errno);
  return Failed("cannot " + action + ": " + cause);
}

}  // namespace weir
