#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "graph/flow.h"
#include "protocol/jobs.h"
#include "sql/lineage/column_graph.h"
#include "team/lineage/open_lineage_events.h"

// OpenLineage's facet `columnLineage`.

namespace weir::team {

// The queries of a run. It is plain data, so that they can be traced once the run is over.
struct ColumnTrace {
  std::vector<sql::lineage::Step> steps;
  std::map<size_t, Dataset> inputs;  // By step.
  // The step that fills each dataset. With none, the last fills the run's one output.
  std::vector<std::pair<Dataset, size_t>> outputs;

  size_t Bytes() const;
};

// Of a query that reads each dataset under a name.
std::shared_ptr<const ColumnTrace> TraceOfQuery(
    const std::string& sql, const std::vector<std::pair<std::string, Dataset>>& tables);
// Of a flow that reads these datasources. Null when it has errors, or writes no dataset.
std::shared_ptr<const ColumnTrace> TraceOfFlow(SqliteDatabase& records, const Item& item,
                                               const graph::Flow& flow, const Problems& problems,
                                               const std::vector<Item>& datasources);

// The facet's own fields for each output, or null for one of which no column can be traced. It
// starts a worker with these settings.
std::vector<nlohmann::ordered_json> ColumnFacets(const ColumnTrace& trace,
                                                 const std::vector<Dataset>& outputs,
                                                 const std::string& own_space,
                                                 const protocol::Settings& settings);

}  // namespace weir::team
