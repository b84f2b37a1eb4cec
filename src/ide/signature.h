#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ide/functions.h"

namespace weir::ide {

struct Signature {
  FormLabel label;
  std::string documentation;  // Markdown.
};

struct SignatureHelp {
  std::vector<Signature> signatures;
  size_t active_signature = 0;
  size_t active_parameter = 0;
};

// Of the innermost call of a known function around the offset.
std::optional<SignatureHelp> FindSignature(std::string_view text, size_t offset,
                                           const Vocabulary& vocabulary);

}  // namespace weir::ide
