#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir::lang {

// What the rows of a table must keep: a rule of a node's column, or of a datasource's contract. Its
// kind says which of the other fields it has.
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
    kSql,
    kReferences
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
  int64_t minutes = 0;
  std::string sql;
  std::string other_table;
  std::string other_column;

  // As in "id is never NULL".
  std::string Title() const;
};

}  // namespace weir::lang
