#pragma once

#include <optional>

#include "lang/compile.h"

namespace weir::lang {

// The names that the SQL of one node can use.
struct Scope {
  const Definition& definition;
  const std::vector<std::string>& inputs;
  const std::vector<Binding>& bindings;
  std::vector<DatabaseRead>& reads;  // Rendering adds to them.
  std::optional<sql::Dialect> engine;
  const OwnValues& own;
  std::string_view name;  // What the checks of plain SQL call its result.

  // Whether the token refers to a parameter of the type connection or secret.
  bool NamesConnection(const sql::Token& token) const;
};

// These read `{{ connection }}.schema.table` and `read_database({{ connection }}, query)` from
// `at`, and leave it on their last token. Nothing after reporting why.
std::optional<DatabaseRead> ReadTableName(sql::Tokens tokens, size_t& at, const Scope& scope,
                                          Problems& problems);
std::optional<DatabaseRead> ReadQueryCall(sql::Tokens tokens, size_t& at, const Scope& scope,
                                          Problems& problems);

// Replaces the references and placeholders in `tokens`, which are all or part of `block`. Returns
// nothing when one of them has no value.
std::optional<Query> Render(const Block& block, sql::Tokens tokens, const Scope& scope,
                            Problems& problems);

}  // namespace weir::lang
