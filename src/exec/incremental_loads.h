#pragma once

#include <string>

#include "graph/incremental.h"
#include "plan/recipe.h"
#include "protocol/table_jobs.h"

// What the incremental loads of extracts and of flows share outside the worker.
namespace weir::exec {

protocol::Increment IncrementOf(const graph::Incremental& settings, bool accepts_drift);

// What must stay the same for an incremental load to add to its table.
plan::Recipe TableRecipe(const protocol::LoadJob& load);

// Tells the load of the table that the last one left.
void GoOnFrom(protocol::LoadedTable before, protocol::LoadJob& load);

// Whether it starts from that table's rows.
bool AddsToTable(const protocol::LoadJob& load);

// For a load that has a table before it and does not add to it: the words after "since".
std::string WhyLoadedInFull(const protocol::LoadJob& load);

}  // namespace weir::exec
