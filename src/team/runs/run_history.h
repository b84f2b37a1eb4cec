#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"
#include "team/runs/run_records.h"

namespace weir::team {

struct ListedRun {
  ItemRun run;
  ShownItem shown;
};

// Up to 100, of the items that the user may see.
std::vector<ListedRun> ListWork(const Caller& caller, const RunFilter& filter);

struct RunDetails {
  ListedRun listed;
  RunLog log;  // Its findings only for who may read the datasource.
  std::vector<std::pair<ItemRun, std::optional<ShownItem>>> cells;
};

RunDetails GetWorkDetails(const Caller& caller, const std::string& run);

}  // namespace weir::team
