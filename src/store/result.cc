#include "store/result.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::store {

std::string EncodePlace(const OutputPlace& place) {
  if (std::holds_alternative<FusedOutput>(place)) return {};
  if (const auto* table = std::get_if<ClusterTable>(&place))
    return fmt::format("{}{}\n{}\n{}", kInCluster, table->schema, table->name, table->connection);
  const std::vector<Part>& parts = std::get<StoredParts>(place).parts;
  if (parts.size() == 1) return parts[0].object;
  std::vector<std::string> lines;
  for (const Part& part : parts) lines.push_back(fmt::format("{} {}", part.object, part.rows));
  return Join(lines, "\n");
}

OutputPlace DecodePlace(std::string text, int64_t rows) {
  if (text.empty()) return FusedOutput();
  if (text.starts_with(kInCluster)) {
    const std::vector<std::string> lines = Split(text.substr(kInCluster.size()), '\n');
    return ClusterTable{Join({lines.begin() + 2, lines.end()}, "\n"), lines.at(0), lines.at(1)};
  }
  if (text.find(' ') == std::string::npos) return StoredParts{{{std::move(text), rows}}};
  StoredParts stored;
  for (const std::string& line : Split(text, '\n')) {
    const size_t space = line.find(' ');
    stored.parts.push_back({line.substr(0, space), std::stoll(line.substr(space + 1))});
  }
  return stored;
}

bool Result::IsFiltered() const {
  static const std::string line = fmt::format("\n{}\t", kFilterKey);
  return recipe.find(line) != std::string::npos;
}

std::vector<std::string> ObjectsOf(const OutputPlace& place) {
  std::vector<std::string> objects;
  if (const auto* stored = std::get_if<StoredParts>(&place)) {
    for (const Part& part : stored->parts) objects.push_back(part.object);
  }
  return objects;
}

}  // namespace weir::store
