#pragma once

#include <string>
#include <string_view>

#include "sql/boundary/statement.h"

// What is particular to GoogleSQL's names.

namespace weir::sql {

// A BigQuery endpoint's `database` is PROJECT/DATASET, and its `password` a service account's key.
// These are its options.
constexpr const char* kBigQueryLocation = "location";
// Makes it a script engine's session: the tables that it creates expire, and a query has no default
// dataset and reads only its inputs.
constexpr const char* kBigQueryForScript = "for_script";
// One for each input: a table of the dataset, which is dropped after the query.
constexpr const char* kBigQueryInput = "input";

bool IsBigQueryReserved(std::string_view word);
// A quoted name, or a word that is not reserved.
bool IsBigQueryName(const LexedStatement& statement, size_t index);
// Whether this is the TABLE of `TABLE t` or the MODEL of `MODEL m`. Either may also name a column.
bool IntroducesBigQueryTable(const LexedStatement& statement, size_t index);

// The table that is named from `first` on, without quotes. A dot may stand inside them, and a
// project's hyphens outside.
std::string BigQueryPath(const LexedStatement& statement, size_t first);
// Of a table or a function.
bool IsInOtherProject(std::string_view path, std::string_view project);

}  // namespace weir::sql
