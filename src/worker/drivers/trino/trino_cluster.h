#pragma once

#include "worker/drivers/cluster_sql.h"

namespace weir {

const ClusterSql& TrinoClusterSql();

}  // namespace weir
