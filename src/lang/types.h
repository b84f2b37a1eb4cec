#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir::lang {

// A DuckDB type, read from its text so that one that the C API does not know yet is still seen.
struct Type {
  // In lower case and without its brackets: "decimal", "struct", "list", "array".
  std::string name;
  std::string text;
  std::vector<Type> children;
  std::vector<std::string> fields;  // The children's names, in a struct or union.
  size_t size = 0;                  // Of an array.
};

Type ParseType(std::string_view text);

// The first type in `type`, itself included, that `is_wanted`; null when there is none.
template <class Predicate>
const Type* FindType(const Type& type, const Predicate& is_wanted) {
  if (is_wanted(type)) return &type;
  for (const Type& child : type.children) {
    if (const Type* found = FindType(child, is_wanted)) return found;
  }
  return nullptr;
}

}  // namespace weir::lang
