#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "exec/attempt.h"

namespace weir::exec {

// Has all that a run reads from one connection see one moment, where the database can.
class DatabaseSnapshots {
 public:
  DatabaseSnapshots(RunServices& services, const std::vector<bool>& included);

  void Assign(const graph::Node& node, Attempt& attempt) const;
  // A failure if the load saw another moment than the earlier ones of its snapshot.
  std::optional<protocol::Failure> Check(const protocol::LoadJob& load,
                                         const protocol::Transferred& loaded);
  // The node loads nothing more. A snapshot ends with its last node, since it holds up the source.
  void Release(size_t node);

 private:
  struct Shared {
    std::set<size_t> nodes;
    size_t queries = 0;
    int64_t timeout_secs = 0;
    std::string moment;
  };

  RunServices& services_;
  std::map<std::string, Shared> by_connection_;
};

}  // namespace weir::exec
