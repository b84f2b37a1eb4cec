#pragma once

#include <string>
#include <vector>

#include "sql/dialect.h"
#include "team/auth/authorized_session.h"
#include "team/scripts/script_records.h"

// How SQL and flows name datasources. All of it is by one user's rights: what they may not read is
// as if it did not exist.

namespace weir::ide {
struct Vocabulary;
}  // namespace weir::ide

namespace weir::team {

std::vector<Item> MatchDatasources(SqliteDatabase& records, const FolderRights& access,
                                   const DatasourceName& written);
// Throws when there is none, or more than one. A hint quotes names as the dialect does.
Item ResolveDatasource(const AuthorizedSession& session, const DatasourceName& written,
                       sql::Dialect dialect = sql::Dialect::kDuckDb);
// By id, by name, or as Folder/name.
Item ResolveDatasource(const AuthorizedSession& session, const std::string& reference);

// The ids of those that a refusal of the two above tells of, which its reader has to be able to
// see.
std::vector<std::string> DatasourcesNamedBy(const AuthorizedSession& session, const Error& refusal);

struct OpenDatasource {
  graph::StoredTable table;
  uint64_t rows = 0;
};

// Throws while it has no data.
OpenDatasource OpenRows(const AuthorizedSession& session, const Item& datasource);

struct CatalogEntry {
  Item item;
  std::string sql;  // With its folder, if another has its name.
  std::string own_sql;
};

// By name.
std::vector<CatalogEntry> ListCatalog(const AuthorizedSession& session,
                                      const ide::Vocabulary& vocabulary);
// In quotes if it has capitals, or needs them.
std::string NameInScript(const std::string& name, const ide::Vocabulary& vocabulary);

}  // namespace weir::team
