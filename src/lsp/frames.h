#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace weir::lsp {

// A message's body, or why there is none.
struct Frame {
  std::string body;
  std::string flaw;
};

// Messages that each follow a Content-Length header, on standard input and output.
class Frames {
 public:
  static constexpr size_t kSizeLimit = 16U << 20U;

  Frames();

  // Nothing at the end of the input. After a flawed frame it goes on at the next header.
  std::optional<Frame> Read();
  // Whether anything arrives within this time.
  bool Wait(std::chrono::milliseconds timeout) const;
  void Write(std::string_view body) const;

 private:
  bool Fill();
  std::optional<std::string> ReadHeader();

  File input_;
  File output_;
  std::string buffer_;
};

}  // namespace weir::lsp
