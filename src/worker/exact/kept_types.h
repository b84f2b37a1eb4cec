#pragma once

#include <vector>

#include "worker/duck/connection.h"

namespace weir::worker {

constexpr std::string_view kLoadHint =
    "correct the value, or add it to null_values where it is loaded; if the column is text from "
    "now "
    "on, set its type in schema to VARCHAR, or cast it";

// Throws, with the value that is the cause, if a column of `query` is text that was numbers or
// dates in `before`. A column without any value passes.
void CheckTypesKept(Connection& connection, const Statement& query, const std::vector<Column>& now,
                    const std::vector<Column>& before, std::string_view hint = kLoadHint);
// The same for what a task has stored.
void CheckStoredTypesKept(Connection& connection, const protocol::Task& task,
                          const protocol::Relation& stored);

}  // namespace weir::worker
