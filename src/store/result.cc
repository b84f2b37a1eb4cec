#include "store/result.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::store {

std::string EncodePlace(const OutputPlace& place) {
  if (std::holds_alternative<FusedOutput>(place)) return {};
  if (const auto* table = std::get_if<ClusterTable>(&place))
    return fmt::format("{}{}\n{}\n{}", kInCluster, table->schema, table->name, table->connection);
  return std::get<StoredFile>(place).object;
}

OutputPlace DecodePlace(std::string text) {
  if (text.empty()) return FusedOutput();
  if (!text.starts_with(kInCluster)) return StoredFile{std::move(text)};
  const std::vector<std::string> parts = Split(text.substr(kInCluster.size()), '\n');
  ClusterTable table{.schema = parts.at(0), .name = parts.at(1)};
  table.connection = Join({parts.begin() + 2, parts.end()}, "\n");
  return table;
}

}  // namespace weir::store
