#pragma once

#include <string>
#include <vector>

#include "worker/duck/connection.h"

// The DuckDB file that a flow or an extract publishes. It is written as a shared file.

namespace weir::worker {

// Returns its name in SQL. An empty version is the oldest, which any 1.x client opens.
std::string OpenForPublishing(Connection& connection, const std::string& path,
                              const std::string& storage_version);
// Throws when a file of this version must not hold one of the columns.
void CheckPublishable(const std::string& table, const std::vector<Column>& columns,
                      const std::string& storage_version);
// Adds the schema _weir.
void WriteManifest(Connection& connection, const std::string& path,
                   const protocol::Manifest& manifest);

protocol::Manifest ReadManifest(Connection& connection, const std::string& path);

}  // namespace weir::worker
