#include "lsp/frames.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <charconv>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "base/process.h"
#include "base/text.h"

namespace weir::lsp {
namespace {

constexpr size_t kHeaderLimit = 4096;

File Duplicate(int descriptor, const std::string& name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, kParentSocket + 1);
  if (copy < 0) throw Error::System("use " + name);
  return {copy, name};
}

// The field need not start a line, since the body of a flawed frame may precede it.
std::optional<size_t> ContentLength(const std::string& header) {
  constexpr std::string_view kField = "content-length:";
  const size_t field = Lower(header).rfind(kField);
  if (field == std::string::npos) return std::nullopt;
  std::string_view value = std::string_view(header).substr(field + kField.size());
  value = Trim(value.substr(0, value.find('\r')));
  size_t length = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), length);
  if (error != std::errc() || end != value.data() + value.size()) return std::nullopt;
  return length;
}

}  // namespace

Frames::Frames()
    : input_(Duplicate(STDIN_FILENO, "standard input")),
      output_(Duplicate(STDOUT_FILENO, "standard output")) {
  // Whatever else this process or a worker prints must stay out of the protocol.
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

std::optional<Frame> Frames::Read() {
  const std::optional<std::string> header = ReadHeader();
  if (!header) return std::nullopt;
  const std::optional<size_t> length = ContentLength(*header);
  if (!length) return Frame{.flaw = "the header has no valid Content-Length"};

  const bool fits = *length <= kSizeLimit;
  Frame frame{.flaw = fits ? "" : fmt::format("a message has at most {} MB", kSizeLimit >> 20U)};
  for (size_t missing = *length; missing > 0;) {
    if (buffer_.empty() && !Fill()) return std::nullopt;
    const size_t taken = std::min(missing, buffer_.size());
    if (fits) frame.body.append(buffer_, 0, taken);
    buffer_.erase(0, taken);
    missing -= taken;
  }
  return frame;
}

bool Frames::Wait(std::chrono::milliseconds timeout) const {
  return !buffer_.empty() || WaitToRead(input_.descriptor(), timeout);
}

void Frames::Write(std::string_view body) const {
  output_.Write(fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
}

bool Frames::Fill() {
  // Waiting apart from reading lets an interrupt end it.
  while (!WaitToRead(input_.descriptor(), std::chrono::hours(1))) {
  }
  std::array<char, 1U << 16U> chunk{};
  const size_t count = input_.Read(chunk);
  buffer_.append(chunk.data(), count);
  return count > 0;
}

std::optional<std::string> Frames::ReadHeader() {
  size_t end = 0;
  while ((end = buffer_.find("\r\n\r\n")) == std::string::npos) {
    if (buffer_.size() > kHeaderLimit) buffer_.erase(0, buffer_.size() - kHeaderLimit);
    if (!Fill()) return std::nullopt;
  }
  std::string header = buffer_.substr(0, end);
  buffer_.erase(0, end + 4);
  return header;
}

}  // namespace weir::lsp
