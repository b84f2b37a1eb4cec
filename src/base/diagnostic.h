#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/serialized_fields.h"

namespace weir {

// A text that a user wrote. `name` is how messages call it: relative to the flow's folder.
struct SourceFile {
  std::string name;
  std::string text;
};

// A range of bytes in a source file, which must outlive it. `file` is null for "nowhere".
struct Location {
  const SourceFile* file = nullptr;
  size_t offset = 0;
  size_t length = 0;
};

enum class Severity { kError, kWarning };

constexpr std::string_view NameOf(Severity severity) {
  return severity == Severity::kError ? "error" : "warning";
}

// A problem as users read it. It owns its text, so it outlives the file that it quotes.
struct Diagnostic {
  std::string code;
  Severity severity = Severity::kError;
  std::string message;
  std::string hint;
  std::string file;
  int line = 0;    // From 1; 0 when the problem has no position.
  int column = 0;  // From 1, in characters.
  int width = 0;   // Characters to underline.
  std::string source_line;
  std::string node;  // That was being read when it was found, if one was.
  WEIR_FIELDS(code, severity, message, hint, file, line, column, width, source_line, node)
};

Diagnostic Diagnose(std::string code, const Location& where, std::string message,
                    std::string hint = {});

// As "flow.yaml:12: ". Empty for a problem without a file.
std::string PlaceOf(const Diagnostic& problem);

// Collects every problem of a project, so that all are reported at once.
class Problems {
 public:
  void Add(Diagnostic diagnostic);
  void AddError(std::string code, const Location& where, std::string message,
                std::string hint = {});
  void AddWarning(std::string code, const Location& where, std::string message,
                  std::string hint = {});

  // The problems that follow are this node's, or with an empty id nobody's. Returns the last id.
  std::string Blame(std::string node) { return std::exchange(node_, std::move(node)); }

  const std::vector<Diagnostic>& all() const { return diagnostics_; }
  size_t error_count() const { return error_count_; }
  bool HasErrors() const { return error_count_ > 0; }

  // Ordered by file and position. A problem that several nodes share appears once.
  std::vector<Diagnostic> Sorted() const;

 private:
  std::vector<Diagnostic> diagnostics_;
  size_t error_count_ = 0;
  std::string node_;
};

constexpr const char* kNotFound = "not-found";
constexpr const char* kConflict = "conflict";
constexpr const char* kSignedOut = "signed-out";
constexpr const char* kForbidden = "forbidden";
constexpr const char* kBusy = "busy";

// Aborts an operation. The kind is the program's exit code.
class Error : public std::runtime_error {
 public:
  enum class Kind { kFailed = 1, kRefused = 2, kInterrupted = 130 };

  Error(Kind kind, std::vector<Diagnostic> diagnostics);

  static Error Failed(std::string message, std::string hint = {});
  static Error Refused(std::string message, std::string hint = {});
  // Refusals with the codes kNotFound and kConflict, or another.
  static Error NotFound(std::string message, std::string hint = {});
  static Error Conflict(std::string message, std::string hint = {});
  static Error Coded(const char* code, std::string message, std::string hint = {});
  static Error Interrupted();
  // A failure of `action`, with the cause that errno holds.
  static Error System(const std::string& action);

  Kind kind() const { return kind_; }
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  // Whether the first diagnostic has this code. An interruption has none.
  bool Is(std::string_view code) const {
    return !diagnostics_.empty() && diagnostics_.front().code == code;
  }

 private:
  Kind kind_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace weir
