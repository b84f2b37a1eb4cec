#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/store.h"
#include "store/tables/table_state.h"

namespace weir::store {

constexpr const char* kTablesFolder = "tables";  // In weir-data/.

// The accumulated tables of one flow in one environment. They are found by node, never by recipe,
// and nothing in .weir/ is needed to read them. A change is in memory until Save.
class AccumulatedTables {
 public:
  // Those of another project, or of another Git worktree, are only for Copy to read.
  AccumulatedTables(Store& store, FlowId flow_id, const std::string& other_project = {});

  const TableRecords& records() const { return records_; }
  // Null when the node has no table.
  const TableRecord* Find(const std::string& node) const;
  const TableState* CurrentState(const std::string& node);
  // From then on, the store finds its parts even if the cache lacks them.
  const TableState& Read(const KeptState& kept);
  // Throws, and names the file, if a part is lost.
  void RequireIntact(const TableState& state);

  // A new current state, which `about` describes. Only so many earlier ones stay.
  void Add(const std::string& node, TableState state, KeptState about, int64_t earlier_states);
  // The current state has the same rows, and knows of a further batch.
  void Amend(const std::string& node, TableState state);
  void GoTo(const std::string& node, int64_t number);
  // Exchanges the tables, or the lack of one, of two nodes. The `other` may be this.
  void Exchange(const std::string& node, AccumulatedTables& other, const std::string& other_node);
  void Drop(const std::string& node);

  bool HasChanges() const { return has_changes_; }
  // All of the changes or none. The store must be open for writing.
  void Save();

 private:
  std::string Remember(TableState state);
  void SaveParts(const TableState& state, std::map<std::string, std::string>& staged);

  Store& store_;
  FlowId flow_id_;
  std::string folder_;
  TableRecords records_;
  std::map<std::string, TableState> states_;  // By file.
  std::vector<std::string> unsaved_;
  bool has_changes_ = false;
};

// Each flow and environment of the project that has a table.
std::vector<FlowId> ListTableOwners(const std::string& project_folder);

// Removes the files that no kept state needs. No reader may hold a lease.
void FreeUnusedTableFiles(Store& store);

}  // namespace weir::store
