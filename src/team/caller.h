#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "team/auth/account_records.h"
#include "team/server_state.h"

namespace weir::team {

// The version of a record on which a change was made. A transaction that finds another one does
// not commit.
struct Precondition {
  std::function<std::string(SqliteDatabase&)> read_version;
  std::optional<std::string> seen;  // Nothing for whatever is there.
  std::string committed;            // What the change has made it.
};

// Who asks. Each use case checks, as it starts, what they may do at that moment.
struct Caller {
  Team& team;
  User user;
  std::string address;
  std::shared_ptr<Precondition> precondition;  // Null unless the request replaces a record.
};

}  // namespace weir::team
