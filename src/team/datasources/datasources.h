#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lang/definition.h"
#include "protocol/jobs.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/datasource_names.h"
#include "team/datasources/datasource_records.h"
#include "team/runs/run_records.h"

namespace weir::team {

struct Datasource {
  ShownItem shown;
  DatasourceRecord record;  // Its origin's scope and subject only if the user may use that item.
  std::vector<SqlName> columns;
  std::optional<std::string> origin_name;  // If the user may see that item.
  std::optional<ItemRun> last_run;
};

struct CatalogPage {
  std::vector<std::pair<CatalogEntry, std::string>> entries;  // Each with its folder's path.
  size_t total = 0;
};

CatalogPage ListDatasources(const Caller& caller, const std::string& text);
Datasource GetDatasource(const Caller& caller, const std::string& id);
std::optional<Datasource> DatasourceNamed(const Caller& caller, const std::string& folder,
                                          const std::string& name);
// From a table, a query, a flow or an extract. It starts the first write.
Datasource CreateDatasource(const Caller& caller, const Item& wanted, Origin origin);

// The parameters of the template that loads a file of this name, but for those that say where it
// is.
std::vector<lang::Parameter> ReadOptionsFor(const std::string& file_name);

struct Upload {
  Item wanted;
  std::string file_name;
  bool replace = false;
  Value options;             // Values of its read options,
  std::string options_json;  // and the same as its datasource keeps them, in its origin's scope.
  std::function<void(const File&)> fill;
};

Datasource UploadDatasource(const Caller& caller, const Upload& upload);

struct UploadPreview {
  Rows first;
  uint64_t rows = 0;
  std::vector<std::string> notes;
};

// Reads the whole file as an upload to that folder would, and keeps nothing.
UploadPreview PreviewUpload(const Caller& caller, const Upload& upload);

}  // namespace weir::team
