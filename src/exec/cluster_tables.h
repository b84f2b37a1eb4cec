#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "exec/side_jobs.h"
#include "graph/flow.h"
#include "store/store.h"

namespace weir::exec {

// The working tables of one project, and the rows that cross between them and this machine.
// A table never changes, and its name is never used twice. Methods throw Error.
class ClusterTables {
 public:
  // An `is_interactive` reader is refused a result that would take long to fetch.
  ClusterTables(const graph::Flow& flow, store::Store& store, const WorkerSource& worker,
                SideJobs& jobs, bool is_interactive)
      : flow_(flow), store_(store), worker_(worker), jobs_(jobs), is_interactive_(is_interactive) {}

  protocol::Cluster Get(const std::string& connection);
  // For recipes. It holds no secret.
  std::string IdentityOf(const std::string& connection);
  // Of the project, `key`, and chance.
  std::string NewName(const std::string& key);
  // Whether its tables are still there. True of a result that has none.
  bool Holds(const store::Result& result);

  // The output as a table of this cluster, to which it is copied unless an earlier run has.
  store::ClusterTable Place(const store::Output& output, const std::string& connection,
                            const std::string& label);
  // The output as a stored file, for as long as the store is open.
  protocol::Relation Fetch(const store::Output& output);
  // With the number of its rows.
  std::pair<protocol::Relation, uint64_t> FetchQuery(const std::string& connection,
                                                     const std::string& sql,
                                                     std::optional<uint64_t> rows);
  void FetchAtMost(std::optional<uint64_t> rows) { most_rows_ = rows; }
  // What the crossings since the last call have to say.
  std::vector<Message> TakeNotes() { return std::exchange(notes_, {}); }

  // It always waits, and so is for before or after the nodes.
  std::vector<std::string> Call(protocol::ClusterTablesJob job, const std::string& connection);
  // The connections that the flow names, and those that hold these results.
  std::set<std::string> Used(const store::Results& results) const;
  // Drops the project's tables that neither a result nor a view refers to, and counts them.
  size_t Sweep(const std::string& connection);
  void SweepIfAsked(const store::Results& results);
  // Its working schema exists after this.
  const std::set<std::string>& TablesOf(const std::string& connection);

 private:
  // Throws its failure, after the words `doing`.
  const SideJobs::Answer& Ask(const std::string& key, const std::string& doing,
                              const std::function<protocol::Job()>& make);
  const std::string& Prefix();

  const graph::Flow& flow_;
  store::Store& store_;
  const WorkerSource& worker_;
  SideJobs& jobs_;
  bool is_interactive_;
  std::string prefix_;
  std::optional<uint64_t> most_rows_;
  std::map<std::string, std::set<std::string>> tables_;  // By connection.
  std::map<std::string, protocol::Relation> fetched_;    // By place.
  std::vector<Message> notes_;
};

bool HasUsedCluster(const std::string& project_folder);
// Leaves it to the next run, for one who collects results and has no login to a cluster.
void AskForSweep(const std::string& project_folder);

}  // namespace weir::exec
