#pragma once

#include <string>
#include <vector>

#include "exec/run_services.h"

namespace weir::exec {

// The parts whose rows a published table holds, in their order there.
struct TableLayout {
  std::string name;
  std::string schema;
  std::string version;
  std::vector<store::Part> parts;  // None for rows from a cluster.
};

// As the state database keeps it.
std::string EncodeLayout(const std::vector<TableLayout>& tables);
std::vector<TableLayout> DecodeLayout(const std::string& text);

struct WantedTable {
  std::string name;
  const store::Output* output = nullptr;
  bool keeps_order = false;  // Otherwise new parts may follow all the old ones.
};

// Fills the job with what turns a copy of a file of the `earlier` layout into one of these tables,
// and returns their layout. The job keeps no table where a new file is the better way.
std::vector<TableLayout> PlanTables(const std::vector<WantedTable>& tables,
                                    const std::vector<TableLayout>& earlier, RunServices& services,
                                    protocol::PublishJob& job);

}  // namespace weir::exec
