#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/diagnostic.h"
#include "base/value.h"

namespace weir::lang {

using Variables = std::map<std::string, Value, std::less<>>;

// Resolves the `{{ var.name }}` references in the values of one node. What a variable holds is
// never searched for further references. Each method reports its problems and returns nothing.
class VariableResolver {
 public:
  // Inside a component, `scope` is what the names of its parameters start with, as in "report/".
  // `period` has what `{{ period.start }}` and its like stand for.
  VariableResolver(const Variables& variables, Problems& problems, std::string scope = {},
                   const Variables* period = nullptr)
      : variables_(variables), problems_(problems), scope_(std::move(scope)), period_(period) {}

  // The variable that `reference`, such as "var.minimum", names.
  const Value* Find(std::string_view reference, const Location& where);

  // A value that is exactly one reference becomes that variable, with its type. References inside
  // longer text are replaced by the variable's text.
  std::optional<Value> Resolve(const Value& value);

  // As Resolve, but a variable cannot lead a path out of the folder that the author named.
  std::optional<Value> ResolvePath(const Value& value);

  const std::set<std::string>& used() const { return used_; }

 private:
  const Value* FindOfPeriod(std::string_view name, const Location& where);

  const Variables& variables_;
  Problems& problems_;
  std::string scope_;
  const Variables* period_;
  std::set<std::string> used_;
};

// Whether a reference such as "var.minimum" is to a variable, or to a period.
bool NamesVariable(std::string_view reference);
bool NamesPeriod(std::string_view reference);

// The variables that a text refers to, without "var.".
std::vector<std::string> VariablesIn(std::string_view text);

}  // namespace weir::lang
