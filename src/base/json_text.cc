#include "base/json_text.h"

namespace weir {

std::string Dump(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

nlohmann::ordered_json RowAsObject(const std::vector<Column>& columns, const Row& row) {
  nlohmann::ordered_json object;
  for (size_t i = 0; i < row.size(); ++i) object[columns[i].name] = OrNull(row[i]);
  return object;
}

}  // namespace weir
