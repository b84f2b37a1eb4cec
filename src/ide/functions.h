#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ide/context.h"
#include "ide/lines.h"

namespace weir::ide {

struct FormParameter {
  std::string name;
  std::string type;  // Empty when it takes many.
};

// A way to call a function. Overloads that differ only in their types are one form.
struct FunctionForm {
  std::string name;
  std::vector<FormParameter> parameters;
  std::vector<FormParameter> options;  // Given by name, after the parameters.
  bool is_variadic = false;
  std::string return_type;
  std::string description;
  std::string example;
};

// As in `round(x, precision INTEGER)`, with the place of each parameter.
struct FormLabel {
  std::string text;
  std::vector<TextRange> parameters;
};

// What a node can call and the engine does not list, sorted by name.
std::span<const SqlFunction> UnlistedFunctions();

bool IsTableFunction(const SqlFunction& function);

// Fewest parameters first. `as_table` decides for a name such as `range`, which has both kinds.
std::vector<FunctionForm> FormsOf(std::string_view name, bool as_table,
                                  const Vocabulary& vocabulary);

// All options are one last parameter, which is spelt out when it is `option`.
FormLabel LabelOf(const FunctionForm& form, std::string_view option = {});
// The description and the example, as Markdown.
std::string Explain(const FunctionForm& form);

}  // namespace weir::ide
