#pragma once

#include <set>
#include <string>
#include <vector>

#include "editor/live_run.h"
#include "team/datasources/authorized_query.h"
#include "team/datasources/datasource_records.h"

// Flows and extracts on a team server. Each is an ordinary project in the data folder.

namespace weir::team {

// Its flow.yaml or extract.toml.
std::string FileOf(const DataFolder& data_folder, const Item& flow);

ShownItem CreateHostedFlow(const Caller& caller, const Item& wanted);

struct HostedFlow {
  Item item;
  graph::FlowOptions options;  // With what this user may use.
  // Those that loading it has asked for.
  std::shared_ptr<std::vector<Item>> datasources = std::make_shared<std::vector<Item>>();
  // All that an error of loading or running it may tell of.
  std::shared_ptr<std::set<std::string>> sources = std::make_shared<std::set<std::string>>();
};

HostedFlow OpenHostedFlow(const Caller& caller, const std::string& id, Level level,
                          const std::string& environment);

// A flow's output once its checks have passed as it is now, or a table that an extract has
// published.
std::unique_ptr<AuthorizedQuery> ReadHostedOutput(const Caller& caller, const HostedFlow& flow,
                                                  const Origin& origin, const std::string& folder);
// Throws unless the user may use every datasource and connection that computing the origin's
// output, or all of its extract, needs.
void RequireSourcesOf(const Caller& caller, const Origin& origin);
// Whether the output's last result was computed without being stored.
bool IsFusedOutput(const HostedFlow& flow, const std::string& output);

}  // namespace weir::team
