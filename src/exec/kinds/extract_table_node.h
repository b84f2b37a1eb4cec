#pragma once

#include <map>
#include <string>
#include <vector>

#include "exec/run_services.h"
#include "plan/checked_flow.h"

namespace weir::exec {

// The file that a refresh fills, and the one that it is to replace.
struct Generation {
  std::string path;
  std::string before_path;  // Another name of it, which DuckDB must not open and so lock.
  std::string before_copy;
  protocol::Manifest before;
  std::vector<std::string> full;  // The tables of which nothing earlier is used.
  bool accepts_drift = false;
  std::map<size_t, protocol::LoadedTable> tables;  // Those that are loaded, by node index.
};

// Starts the generation with the tables that incremental loads go on from. Returns whether there
// are any, and so whether its file may hold bytes of the earlier one.
bool CarryOverTables(const plan::CheckedFlow& checked, RunServices& services,
                     const Generation& generation);

}  // namespace weir::exec
