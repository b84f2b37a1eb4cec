#pragma once

#include "worker/drivers/cluster_sql.h"

namespace weir {

const ClusterSql& ClickHouseClusterSql();

}  // namespace weir
