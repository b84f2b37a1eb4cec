#include "worker/readers/csv_records.h"

namespace weir::worker {
namespace {

constexpr size_t kLongestCsvField = 64U << 20U;
constexpr size_t kCsvBlock = 1U << 16U;

}  // namespace

CsvRecords::CsvRecords(const std::string& path, std::string delimiter, const std::string& quote)
    : stream_(path), delimiter_(std::move(delimiter)), quote_(quote) {
  Take("\uFEFF");
}

void CsvRecords::SkipToTail() {
  // A short file is all in the buffer already.
  std::string tail = stream_.ReadTail(kCsvBlock);
  buffer_ = tail.size() < kCsvBlock ? buffer_ + tail : std::move(tail);
  at_ = std::min(buffer_.find_first_of("\r\n"), buffer_.size());
}

std::string_view CsvRecords::Peek(size_t count) {
  if (buffer_.size() - at_ < count) {
    buffer_.erase(0, at_);
    at_ = 0;
    const size_t kept = buffer_.size();
    buffer_.resize(kept + kCsvBlock);
    buffer_.resize(kept + stream_.Read(std::span(buffer_).subspan(kept)));
  }
  return std::string_view(buffer_).substr(at_, count);
}

bool CsvRecords::Take(std::string_view text) {
  if (text.empty() || Peek(text.size()) != text) return false;
  at_ += text.size();
  return true;
}

bool CsvRecords::TakeLineEnd() {
  const bool ended = Take("\r\n") || Take("\n") || Take("\r");
  line_ += ended ? 1 : 0;
  return ended;
}

void CsvRecords::TakeRun(std::string& field, char stop) {
  const auto begin = buffer_.begin() + static_cast<ptrdiff_t>(at_);
  const auto end = std::find_if(begin, buffer_.end(),
                                [stop](char c) { return c == stop || c == '\n' || c == '\r'; });
  field.append(&*begin, static_cast<size_t>(end - begin));
  at_ += static_cast<size_t>(end - begin);
}

void CsvRecords::ReadQuoted(std::string& field, CsvRecord& record) {
  while (!Peek(1).empty() && field.size() < kLongestCsvField) {
    if (Take(quote_)) {
      if (!Take(quote_)) return;
      field += quote_;
      continue;
    }
    const char next = buffer_[at_++];
    field += next;
    if (next == '\n' || (next == '\r' && Peek(1) != "\n")) {
      record.spans_lines = true;
      ++line_;
    }
    TakeRun(field, quote_[0]);
  }
  record.has_broken_quote = true;
}

bool CsvRecords::Next(CsvRecord& record) {
  constexpr size_t kMostFields = 100'000;
  if (Peek(1).empty()) return false;
  record.number = number_++;
  record.line = line_;
  record.spaced = 0;
  record.spans_lines = record.has_broken_quote = false;
  size_t count = 0;
  // The cells of the last record are filled again, so that their memory serves.
  const auto next_cell = [&]() -> FileCell* {
    if (count == record.cells.size()) record.cells.emplace_back();
    record.cells[count].text.clear();
    record.cells[count].mark = FileCell::Mark::kNone;
    return &record.cells[count++];
  };
  for (FileCell* cell = next_cell(); !Peek(1).empty();) {
    std::string& field = cell->text;
    const char next = buffer_[at_];
    if ((next == '\r' || next == '\n') && TakeLineEnd()) break;
    if (field.size() >= kLongestCsvField || count > kMostFields) {
      throw JobError("a row has more than 100,000 fields, or a field of more than 64 MB");
    }
    if (next == delimiter_[0] && Take(delimiter_)) {
      cell = next_cell();
      record.spaced += Peek(1) == " " ? 1 : 0;
    } else if (cell->IsQuoted()) {
      record.has_broken_quote |= next != ' ';  // Only spaces may follow the closing quote.
      ++at_;
    } else if (next == quote_[0] && (field.empty() || field == " ") && Take(quote_)) {
      field.clear();
      cell->mark = FileCell::Mark::kQuoted;
      ReadQuoted(field, record);
    } else {
      field += buffer_[at_++];
      if (field != " ") TakeRun(field, delimiter_[0]);
    }
  }
  record.cells.resize(count);
  return true;
}

}  // namespace weir::worker
