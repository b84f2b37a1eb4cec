#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"
#include "plan/guard.h"
#include "protocol/jobs.h"

namespace weir {

// A job for each of the node's database reads, which has yet to be told where to put its rows.
std::vector<LoadJob> LoadsOf(const Flow& flow, const Node& node, const SqlTraits& traits);

// Tells databases and users apart, and gives no password away.
std::string AddressDigest(const Endpoint& from);

// The logins that the node's secret parameters name, for the extensions that the flow loads.
std::vector<NamedSecret> SecretsOf(const Flow& flow, const Node& node);

}  // namespace weir
