#pragma once

#include <functional>
#include <string>
#include <vector>

#include "team/datasources/authorized_query.h"
#include "team/datasources/datasource_records.h"
#include "team/runs/active_run.h"

// How a datasource gets new rows.

namespace weir::team {

// Rows in a work folder, which no worker has open any more.
struct Written {
  std::string path;
  std::string schema;
  uint64_t rows = 0;
  std::vector<std::string> notes;
};

Written StoreRows(AuthorizedQuery& query, const std::string& folder);

// Makes the rows those of the datasource that `find_target` gives, if they keep its contract, and
// ends the run. That is called with the records locked, perhaps more than once; it checks the
// user's rights, and may create the item.
void Publish(const Caller& caller, const Written& written, const Origin& origin, ActiveRun& run,
             const std::function<Item(AuthorizedSession&)>& find_target);

// Throws unless the user may read what a datasource comes from.
void RequireOrigin(const AuthorizedSession& session, const Origin& origin);
// Throws unless the user may have this script or datasource written now.
void RequireWrite(const AuthorizedSession& session, const Item& item);
// The items that a write of this script or datasource may tell of, before it has read anything.
std::vector<std::string> SourcesOfWrite(const AuthorizedSession& session, const Item& item);
// Waits for earlier writes of the same datasource, and for a slot among the runs.
void PerformWrite(const Caller& caller, ActiveRun& run);

}  // namespace weir::team
