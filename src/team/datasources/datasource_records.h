#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqlite.h"
#include "team/records/item_records.h"

namespace weir::team {

// Where a datasource's rows come from.
//
// | kind    | item       | scope       | subject             |
// | upload  |            | its options | the file's name     |
// | table   | connection | schema      | table               |
// | query   | connection |             | SQL                 |
// | flow    | flow       | environment | node or node.output |
// | extract | extract    | environment | table               |
// | script  | script     |             |                     |
struct Origin {
  enum class Kind { kUpload, kTable, kQuery, kFlow, kExtract, kScript };

  Kind kind = Kind::kUpload;
  std::string item;
  std::string scope;
  std::string subject;

  bool IsDatabase() const { return kind == Kind::kTable || kind == Kind::kQuery; }
  bool IsFlowOrExtract() const { return kind == Kind::kFlow || kind == Kind::kExtract; }
  // Of its item. An upload has none.
  ItemKind KindOfItem() const;
};

std::string_view NameOf(Origin::Kind kind);
std::optional<Origin::Kind> FindOriginKind(std::string_view name);

struct DatasourceRecord {
  std::string file;    // Empty until a write has succeeded.
  std::string schema;  // As that of a stored result, and a column may have a description.
  int64_t rows = 0;
  int64_t written = 0;
  Origin origin;

  // Each name with its type.
  std::vector<std::pair<std::string, std::string>> Columns() const;
  std::map<std::string, std::string> Descriptions() const;
};

std::string WithDescriptions(const std::string& schema,
                             const std::map<std::string, std::string>& descriptions);

std::optional<DatasourceRecord> FindDatasource(SqliteDatabase& records, const std::string& item);
void PutDatasource(SqliteDatabase& records, const std::string& item,
                   const DatasourceRecord& record);
// Those that come from a flow, an extract or a connection, by name.
std::vector<std::pair<Item, DatasourceRecord>> DatasourcesFrom(SqliteDatabase& records,
                                                               const std::string& item);
// Whether its description is the one that format 1 wrote to name its first script.
bool HasFormat1Description(const Item& datasource);

}  // namespace weir::team
