#pragma once

#include <set>
#include <string>
#include <vector>

#include "editor/live_run.h"
#include "team/datasources/authorized_query.h"
#include "team/datasources/datasource_records.h"

// Flows and extracts on a team server. Each is an ordinary project in a folder of the workspace.

namespace weir {

Shown CreateHostedFlow(const Caller& caller, const Item& wanted);

struct HostedFlow {
  Item item;
  FlowOptions options;  // With what this user may use.
  // Those that loading it has asked for.
  std::shared_ptr<std::vector<Item>> datasources = std::make_shared<std::vector<Item>>();
  // All that an error of loading or running it may tell of.
  std::shared_ptr<std::set<std::string>> sources = std::make_shared<std::set<std::string>>();
};

HostedFlow OpenHostedFlow(const Caller& caller, const std::string& id, Level level,
                          const std::string& environment);

// Each with whether the user has Connect on it.
std::vector<std::pair<Item, bool>> ListFlowConnections(const Caller& caller, const std::string& id);
void SetFlowConnections(const Caller& caller, const std::string& id,
                        const std::vector<std::string>& connections);

// Before a change to any of its files but the layout, and after any. A file is not in a
// transaction, so schedules go off first.
void AnnounceFlowChange(const Caller& caller, const std::string& id);
void NoteFlowChange(const Caller& caller, const std::string& id, std::vector<std::string> files);

// Datasources follow the nodes that they come from. Each pair is an old id and the new one.
void FollowRenamedNodes(const Caller& caller, const std::string& id,
                        const std::vector<std::pair<std::string, std::string>>& renamed);

// The files of the flows and extracts that a connection is granted to follow its new name. What
// they do stays the same, so this needs no right to them, and switches no schedule off.
void FollowRenamedConnection(const Caller& caller, const Item& connection, const std::string& was);

// What its saved files read and write, as far as the user's rights show.
struct FlowReach {
  std::vector<Item> datasources;
  std::set<std::string> reads;  // Connections, by name.
  std::set<std::string> writes;
  bool appends = false;
  Trace trace;
};

FlowReach ReachOf(const Caller& caller, const std::string& id, const std::string& environment);
// Of any item. Empty if an attempt that failed leaves nothing that the next would double.
std::string WhyUnsafeToRepeat(const Caller& caller, const std::string& id,
                              const std::string& environment);

// A flow's output once its checks have passed as it is now, or a table that an extract has
// published.
std::unique_ptr<Reading> ReadHostedOutput(const Caller& caller, const HostedFlow& flow,
                                          const Origin& origin, const std::string& folder);
// Throws unless the user may use every datasource and connection that computing the origin's
// output, or all of its extract, needs.
void RequireSourcesOf(const Caller& caller, const Origin& origin);
// Whether the output's last result was computed without being stored.
bool IsFusedOutput(const HostedFlow& flow, const std::string& output);

}  // namespace weir
