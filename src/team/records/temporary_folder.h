#pragma once

#include <memory>
#include <string>

#include "team/records/data_folder.h"

namespace weir::team {

// A folder under the temporary one, which goes with the last copy.
std::shared_ptr<const std::string> NewWorkFolder(const DataFolder& data_folder);

}  // namespace weir::team
