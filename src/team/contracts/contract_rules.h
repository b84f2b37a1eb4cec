#pragma once

#include <string>
#include <vector>

namespace weir::team {

// One rule of a datasource's contract. Its kind says which of the rest it has.
struct Rule {
  enum class Kind {
    kColumns,
    kNotNull,
    kUnique,
    kAcceptedValues,
    kRange,
    kPattern,
    kRowCount,
    kFreshness,
    kSql
  };

  struct Expected {
    std::string name;
    std::string type;  // Empty for any.
  };

  Kind kind = Kind::kColumns;
  bool is_error = true;
  std::vector<Expected> schema;
  bool allow_others = false;
  std::string column;
  std::vector<std::string> columns;
  std::vector<std::string> values;
  std::string min;  // Empty for none, like `max`.
  std::string max;
  std::string pattern;
  int64_t hours = 0;
  std::string sql;

  // As in "id is never NULL".
  std::string Title() const;
};

// A contract is stored as the API has it: {"rules": [...]}. Empty text has no rules. Reading
// refuses a rule that lacks what its kind needs, or has what it does not take.
std::vector<Rule> ReadContract(const std::string& json);
std::string WriteContract(const std::vector<Rule>& rules);

}  // namespace weir::team
