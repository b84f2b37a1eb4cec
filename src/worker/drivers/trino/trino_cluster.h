#pragma once

#include "worker/drivers/cluster_sql.h"

namespace weir::worker {

const ClusterSql& TrinoClusterSql();

}  // namespace weir::worker
