#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "worker/readers/reading.h"

namespace weir::worker {

// One of the table functions that are Weir's.
struct OwnReader {
  std::string_view name;
  std::string (*read)(const ReadOptions&, FileReading&);
  std::string options;  // Their names, with spaces between them.
};

// Null when `name` is none of them.
const OwnReader* FindOwnReader(std::string_view name);

// Throws JobError, or the JSON library's exception for a value of another type.
void SetOption(ReadOptions& options, const std::string& name, const nlohmann::ordered_json& value);

}  // namespace weir::worker
