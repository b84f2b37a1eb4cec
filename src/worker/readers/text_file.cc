#include "worker/readers/text_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/diagnostic.h"
#include "base/files.h"

namespace weir::worker {

ByteStream::ByteStream(const std::string& path)
    : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) throw Error::System("open " + path);
}

size_t ByteStream::Read(std::span<char> buffer) {
  const int size = gzread(file_.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
  int code = Z_OK;
  const char* cause = gzerror(file_.get(), &code);  // A cut-off file is no failure to gzread.
  if (size < 0 || code != Z_OK) throw JobError(fmt::format("cannot read {}", cause));
  return static_cast<size_t>(size);
}

std::string ByteStream::ReadTail(size_t size) {
  const uint64_t length = StatFile(path_).value_or(FileStatus()).size;
  if (gzdirect(file_.get()) == 1 && length > size)
    gzseek(file_.get(), static_cast<z_off_t>(length - size), SEEK_SET);
  std::string tail;
  std::string block(size, '\0');
  while (const size_t count = Read(block)) {
    tail.erase(0, tail.size() - std::min(tail.size(), size));
    tail.append(block, 0, count);
  }
  return tail;
}

std::string CopyAsUtf8(const std::string& path, const std::string& encoding, FileReading& reading) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (opened == reinterpret_cast<iconv_t>(-1) || encoding.find('/') != std::string::npos) {
    throw JobError(
        fmt::format("unknown encoding '{}'", encoding),
        "usual ones are utf-8, windows-1252, iso-8859-1 and utf-16; 'iconv -l' lists all");
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  constexpr size_t kBlock = 1U << 16U;
  ByteStream input(path);
  std::string copy = reading.NewTemporaryFile();
  const File output = File::Open(copy, O_WRONLY | O_CREAT);
  std::string raw(kBlock, '\0');
  std::string converted(4 * kBlock, '\0');
  size_t pending = 0;  // The start of a character that the last block cut off.
  ptrdiff_t line = 1;
  bool at_start = true;
  bool valid = true;
  while (const size_t size = valid ? input.Read(std::span(raw).subspan(pending)) : 0) {
    char* from = raw.data();
    char* to = converted.data();
    size_t room = converted.size();
    pending += size;
    valid = iconv(converter.get(), &from, &pending, &to, &room) != static_cast<size_t>(-1) ||
            errno == EINVAL;
    std::copy_n(from, pending, raw.data());
    std::string_view text(converted.data(), converted.size() - room);
    if (std::exchange(at_start, false) && text.starts_with("\uFEFF")) text.remove_prefix(3);
    line += std::ranges::count(text, '\n');
    output.Write(text);
  }
  if (valid && pending == 0) return copy;
  const std::string where = fmt::format("{}:{}", path, line);
  if (encoding == "utf-8") throw NotUtf8(where);
  throw JobError(fmt::format("{}: these bytes are not valid in the encoding {}", where, encoding));
}

JobError NotUtf8(const std::string& where) {
  return JobError(
      where + ": this is not UTF-8 text, so its encoding must be given",
      "set encoding, as in windows-1252 for Excel's CSV or utf-16 for its Unicode text");
}

}  // namespace weir::worker
