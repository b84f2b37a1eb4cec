#include "lang/languages.h"

#include <string>
#include <vector>

namespace weir::lang {

std::vector<std::string> Language::RequiredArguments(const std::string& code) const {
  const std::string head = "\n" + std::string(function_head);
  const std::string text = "\n" + code;
  size_t start = text.find(head);
  while (start != std::string::npos && IsIdentifier("x" + text.substr(start + head.size(), 1)))
    start = text.find(head, start + 1);
  const size_t open = text.find('(', start);
  if (open == std::string::npos) return {};
  std::vector<std::string> names;
  const std::string list = text.substr(open + 1, text.find_first_of(")}", open) - open - 1);
  for (const std::string& argument : Split(ReplaceAll(list, "{", ""), ',')) {
    const std::string name(Trim(std::string_view(argument).substr(0, argument.find(':'))));
    if (IsIdentifier(name) && !Contains(argument, '=')) names.push_back(name);
  }
  return names;
}

}  // namespace weir::lang
