#pragma once

#include <span>
#include <string_view>

namespace weir {

// A file of the source tree that is built into the program.
struct EmbeddedFile {
  std::string_view path;  // Relative to its folder.
  std::string_view text;
};

std::span<const EmbeddedFile> BuiltInTemplates();
std::span<const EmbeddedFile> ExampleProject();
std::span<const EmbeddedFile> Runners();
std::span<const EmbeddedFile> ApiFiles();  // Only in the server.

}  // namespace weir
