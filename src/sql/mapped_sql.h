#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace weir::sql {

// Generated SQL that knows where each of its bytes came from.
class MappedSql {
 public:
  enum class Origin {
    kCopied,   // The user's text, byte for byte.
    kWritten,  // Text that stands for the whole of its location.
    kFile,     // The value of a file parameter.
  };

  // Appends the text at `range`.
  void Copy(const Location& range);
  void Write(std::string_view text, const Location& location, Origin origin = Origin::kWritten);
  void Append(const MappedSql& other, size_t begin = 0, size_t end = std::string::npos);

  const std::string& text() const { return text_; }
  // The user's text behind the token that starts at `offset`.
  Location Locate(size_t offset) const;
  Origin OriginAt(size_t offset) const;

 private:
  struct Span {
    size_t start;
    Location location;
    Origin origin;
  };

  const Span& SpanAt(size_t offset) const;

  std::string text_;
  std::vector<Span> spans_;
};

}  // namespace weir::sql
