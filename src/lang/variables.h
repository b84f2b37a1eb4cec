#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/diagnostic.h"
#include "base/value.h"

namespace weir::lang {

using Variables = std::map<std::string, Value, std::less<>>;

// What only one node has: the values behind `{{ period.start }}` and `{{ each.firm }}`.
struct OwnValues {
  Variables period;
  Variables each;
};

// Resolves the `{{ var.name }}` references in the values of one node. What a variable holds is
// never searched for further references. Each method reports its problems and returns nothing.
class VariableResolver {
 public:
  // Inside a component, `scope` is what the names of its parameters start with, as in "report/".

  VariableResolver(const Variables& variables, Problems& problems, std::string scope = {},
                   const OwnValues* own = nullptr)
      : variables_(variables), problems_(problems), scope_(std::move(scope)), own_(own) {}

  // The variable that `reference`, such as "var.minimum", names.
  const Value* Find(std::string_view reference, const Location& where);

  // A value that is exactly one reference becomes that variable, with its type. References inside
  // longer text are replaced by the variable's text.
  std::optional<Value> Resolve(const Value& value);

  // As Resolve, but a variable cannot lead a path out of the folder that the author named.
  std::optional<Value> ResolvePath(const Value& value);

  const std::set<std::string>& used() const { return used_; }

 private:
  const Value* FindOwn(std::string_view reference, const Location& where);

  const Variables& variables_;
  Problems& problems_;
  std::string scope_;
  const OwnValues* own_;
  std::set<std::string> used_;
};

// Whether a reference such as "var.minimum" is to a variable, or to a node's own value.
bool NamesVariable(std::string_view reference);
bool NamesOwnValue(std::string_view reference);

// The variables that a text refers to, without "var.".
std::vector<std::string> VariablesIn(std::string_view text);

}  // namespace weir::lang
