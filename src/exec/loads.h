#pragma once

#include <vector>

#include "exec/open_flow.h"

namespace weir {

// The jobs that fetch a node's database reads: into the generation for an extract's table, and
// otherwise into a new file in the staging folder.
std::vector<LoadJob> PrepareLoads(OpenFlow& open, size_t node);

// Tells databases and users apart, and gives no password away.
std::string AddressDigest(const Endpoint& from);
// What must stay the same for an incremental load to add to an extract's table, as a recipe.
std::string TableRecipe(const LoadJob& load);
// Why the table is not added to, though it is incremental; empty when it is, or is not that.
std::string FullLoadReason(const Generation& generation, const LoadJob& load);

// Starts the generation with the tables that incremental loads go on from.
void CarryOverTables(OpenFlow& open);

// The logins that the node's secret parameters name, for the extensions that the flow loads.
std::vector<NamedSecret> SecretsOf(const Flow& flow, const Node& node);

}  // namespace weir
