#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "worker/readers/text_file.h"

namespace weir::worker {

struct CsvRecord : FileRow {
  size_t spaced = 0;  // Fields after the first that start with a space.
  bool spans_lines = false;
};

// Splits a file into records, with any mix of line ends. DuckDB reads the data; this is for what it
// does not tell: how wide a row is, on which line it is, and which rows come before it.
class CsvRecords {
 public:
  // `quote` is one character or none.
  CsvRecords(const std::string& path, std::string delimiter, const std::string& quote);

  // False at the end. Stops with a broken quote when a record passes the limit on its size.
  bool Next(CsvRecord& record);
  // Goes on from the start of a line near the end of the file. Lines are no longer counted rightly.
  void SkipToTail();

 private:
  // The next `count` bytes, or what is left.
  std::string_view Peek(size_t count);
  bool Take(std::string_view text);
  bool TakeLineEnd();
  // Appends what comes before the next line end or `stop`, as far as the buffer goes.
  void TakeRun(std::string& field, char stop);
  void ReadQuoted(std::string& field, CsvRecord& record);

  ByteStream stream_;
  std::string delimiter_;
  std::string quote_;
  std::string buffer_;
  size_t at_ = 0;
  uint64_t line_ = 1;
  uint64_t number_ = 0;
};

}  // namespace weir::worker
