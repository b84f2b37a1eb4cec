#pragma once

#include <memory>
#include <span>
#include <string>

#include "worker/readers/reading.h"

struct gzFile_s;

namespace weir::worker {

// The bytes of a file, unpacked if it is gzipped.
class ByteStream {
 public:
  explicit ByteStream(const std::string& path);

  // Returns 0 only at the end.
  size_t Read(std::span<char> buffer);
  // Goes to the end, and returns about the last `size` bytes.
  std::string ReadTail(size_t size);

 private:
  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

// A temporary copy of the file in UTF-8, without a byte-order mark.
std::string CopyAsUtf8(const std::string& path, const std::string& encoding, FileReading& reading);

// For bytes that are not UTF-8. `where` is the file and line.
JobError NotUtf8(const std::string& where);

}  // namespace weir::worker
