#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "sql/boundary/statement.h"
#include "sql/dialect_traits.h"

namespace weir::sql {

// Which names lead out of the connection's database, in the dialects that are only lexed.
class Reach {
 public:
  Reach(Dialect dialect, const LexedStatement& statement, std::string_view database);

  // Strings count, since SQLite takes 'a' for a name, and MySQL may take "a".
  bool IsName(size_t index) const;
  DottedName NameAt(size_t index) const;

  // Each throws a Refusal. A table is whatever stands where one can, table functions included.
  void JudgeTable(const DottedName& name) const;
  void JudgeValue(const DottedName& name) const;

 private:
  bool IsElsewhere(const DottedName& name) const;
  bool MustBeGenerator(const DottedName& function) const;
  void JudgeCall(const DottedName& name) const;
  bool IsTableAfterIn(const DottedName& name) const;

  const ReachTraits& rules_;
  const LexedStatement& statement_;
  std::string_view database_;
  std::unordered_set<std::string> possible_tables_;  // The names before no dot, for kTableOrColumn.
};

}  // namespace weir::sql
