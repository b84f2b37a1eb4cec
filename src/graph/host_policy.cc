#include "graph/host_policy.h"

#include "base/diagnostic.h"

namespace weir::graph {

const std::shared_ptr<const HostPolicy>& HostPolicy::OwnMachine() {
  static const auto policy = std::make_shared<const HostPolicy>();
  return policy;
}

StoredTable HostPolicy::FindDatasource(const std::string& /*reference*/) const {
  throw Error::Refused("only a team server has datasources");
}

}  // namespace weir::graph
