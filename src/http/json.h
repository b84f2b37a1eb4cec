#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/json_text.h"
#include "base/value.h"

namespace weir::http {

using Json = nlohmann::ordered_json;

// Refuses what is not JSON, or is past a limit.
Json ParseJson(const std::string& text);

// A number becomes text, as it was written.
Json Encode(const Value& value);
Value DecodeValue(const Json& json);
Json Encode(const std::vector<Diagnostic>& problems);

template <class Items, class Encoder>
Json EncodeEach(const Items& items, const Encoder& encode) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(encode(item));
  return array;
}

}  // namespace weir::http
