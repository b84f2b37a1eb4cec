#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"
#include "plan/guard.h"
#include "protocol/jobs.h"

namespace weir::exec {

// A job for each of the node's database reads, which has yet to be told where to put its rows.
std::vector<protocol::LoadJob> LoadsOf(const graph::Flow& flow, const graph::Node& node,
                                       const plan::SqlTraits& traits);

// Tells databases and users apart, and gives no password away.
std::string AddressDigest(const sql::Endpoint& from);

// The logins that the node's secret parameters name, for the extensions that the flow loads.
std::vector<protocol::NamedSecret> SecretsOf(const graph::Flow& flow, const graph::Node& node);

}  // namespace weir::exec
