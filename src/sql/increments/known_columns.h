#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/tree_fields.h"

// What is certain about the columns of a table or of a FROM clause. Names are in lower case.

namespace weir::sql::increments {

struct KnownColumn {
  std::string table;
  std::string name;
  bool is_key = false;     // Rows with equal values here are in the same part.
  bool is_opaque = false;  // It stands for any number of columns, with any names.
  bool is_hidden = false;  // By USING, so it needs its table's name.
  // It stands for a USING, which has the first claim to its name. An opaque one may have any name.
  bool is_shared = false;
};

using KnownColumns = std::vector<KnownColumn>;

inline KnownColumns OpaqueColumns() {
  return {{.is_opaque = true}};
}

// The column that an expression certainly is.
std::optional<size_t> Resolve(const KnownColumns& columns, const Json& expression);
bool IsKey(const KnownColumns& columns, const Json& expression);
bool HasOpaque(const KnownColumns& columns);
void ForgetKeys(KnownColumns& columns);

// As a table of that name, with `aliases` for its first columns.
KnownColumns AsTable(KnownColumns columns, std::string_view table, const Json& aliases);
KnownColumns ColumnsOfJoin(const Json& join, KnownColumns left, KnownColumns right);
KnownColumns ColumnsOfSelect(const Json& select_list, const KnownColumns& from);

// The item of a select list that has the name of this unqualified column as its alias.
const Json* FindAliased(const Json& select_list, const Json& expression);

}  // namespace weir::sql::increments
