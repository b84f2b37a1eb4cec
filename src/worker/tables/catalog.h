#pragma once

#include <optional>

#include "worker/drivers/driver.h"

namespace weir::worker {

// The database's own spelling of a name: the same, or the only one in another letter case.
std::optional<std::string> FindName(const std::vector<std::string>& names, const std::string& name);

// Corrects the spelling of its names. False if there is no such table.
bool FindTable(Driver& driver, protocol::TableAddress& address);

// Whether both name one table that exists. It may end the driver's use, as an error does.
bool IsSameTable(Driver& driver, protocol::TableAddress a, protocol::TableAddress b);

// The columns of a table, whose address is corrected as by FindName. Throws with the nearest name.
std::vector<SourceColumn> DescribeTable(Driver& driver, protocol::TableAddress& address);

}  // namespace weir::worker
