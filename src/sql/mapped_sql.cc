#include "sql/mapped_sql.h"

#include <algorithm>

#include "sql/tokens.h"

namespace weir::sql {

void MappedSql::Copy(const Location& range) {
  Write(std::string_view(range.file->text).substr(range.offset, range.length), range,
        Origin::kCopied);
}

void MappedSql::Write(std::string_view text, const Location& location, Origin origin) {
  if (text.empty()) return;
  spans_.push_back({text_.size(), location, origin});
  text_ += text;
}

void MappedSql::Append(const MappedSql& other, size_t begin, size_t end) {
  for (size_t i = 0; i < other.spans_.size(); ++i) {
    const Span& span = other.spans_[i];
    const size_t span_end =
        i + 1 < other.spans_.size() ? other.spans_[i + 1].start : other.text_.size();
    const size_t from = std::max(begin, span.start);
    const size_t to = std::min(end, span_end);
    if (from >= to) continue;
    Location location = span.location;
    if (span.origin == Origin::kCopied) {
      location = {location.file, location.offset + from - span.start, to - from};
    }
    Write(std::string_view(other.text_).substr(from, to - from), location, span.origin);
  }
}

const MappedSql::Span& MappedSql::SpanAt(size_t offset) const {
  return *std::prev(std::ranges::upper_bound(spans_, offset, {}, &Span::start));
}

Location MappedSql::Locate(size_t offset) const {
  if (spans_.empty()) return {};
  offset = std::min(offset, text_.size());
  const Span& span = SpanAt(offset);
  if (span.origin != Origin::kCopied) return span.location;
  constexpr size_t kLongestUnderline = 80;
  const std::vector<Token> rest = Lex(std::string_view(text_).substr(offset, kLongestUnderline));
  return {span.location.file, span.location.offset + offset - span.start, At(rest, 0).text.size()};
}

MappedSql::Origin MappedSql::OriginAt(size_t offset) const {
  return spans_.empty() ? Origin::kWritten : SpanAt(offset).origin;
}

}  // namespace weir::sql
