#pragma once

#include <string>

#include "team/auth/account_records.h"
#include "team/records/item_records.h"

// A record's version is a digest of what a change to it replaces. It needs no column of its own,
// and what happens beside the record, such as a run, leaves it as it is.
namespace weir::team {

std::string VersionOf(const User& user);
std::string VersionOf(const Group& group);
// Of its name, description and folder.
std::string VersionOf(const Item& item);

// `kind` is an `x-record` of the API's description. A record that does not exist has a version too.
std::string RecordVersion(SqliteDatabase& records, const std::string& kind, const std::string& id);

}  // namespace weir::team
