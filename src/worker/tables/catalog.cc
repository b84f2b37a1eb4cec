#include "worker/tables/catalog.h"

#include <fmt/core.h>

#include "base/text.h"
#include "worker/jobs.h"
#include "worker/tables/driver_thread.h"

namespace weir::worker {

std::optional<std::string> FindName(const std::vector<std::string>& names,
                                    const std::string& name) {
  if (Contains(names, name)) return name;
  const auto is_alike = [&](const std::string& other) { return SameWord(other, name); };
  if (std::ranges::count_if(names, is_alike) != 1) return std::nullopt;
  return *std::ranges::find_if(names, is_alike);
}

bool FindTable(Driver& driver, protocol::TableAddress& address) {
  if (!address.schema.empty())
    address.schema = FindName(driver.ListSchemas(), address.schema).value_or(address.schema);
  const std::optional<std::string> table =
      FindName(driver.ListTables(address.schema), address.table);
  address.table = table.value_or(address.table);
  return table.has_value();
}

bool IsSameTable(Driver& driver, protocol::TableAddress a, protocol::TableAddress b) {
  if (!FindTable(driver, a) || !FindTable(driver, b) || a.table != b.table) return false;
  if (a.schema.empty() == b.schema.empty()) return a.schema == b.schema;
  return driver.IsDefaultSchema(a.schema + b.schema, a.table);
}

std::vector<SourceColumn> DescribeTable(Driver& driver, protocol::TableAddress& address) {
  try {
    return driver.ListColumns(address.schema, address.table);
  } catch (const JobError&) {
    if (!address.schema.empty()) {
      const std::vector<std::string> schemas = driver.ListSchemas();
      const std::optional<std::string> schema = FindName(schemas, address.schema);
      if (!schema) {
        throw JobError(fmt::format("the database has no schema '{}'", address.schema),
                       Suggest(address.schema, schemas));
      }
      address.schema = *schema;
    }
    const std::vector<std::string> tables = driver.ListTables(address.schema);
    const std::optional<std::string> table = FindName(tables, address.table);
    if (!table) {
      throw JobError(fmt::format("the database has no table '{}'", address.table),
                     Suggest(address.table, tables));
    }
    address.table = *table;
  }
  return driver.ListColumns(address.schema, address.table);
}

protocol::Catalog RunCatalogJob(Connection& connection, const protocol::CatalogJob& job) {
  constexpr int64_t kSeconds = 60;
  return DriverThread(connection, job.endpoint, DriverThread::Use::kRead, kSeconds)
      .Ask([path = job.path](Driver& driver) {
        protocol::Catalog catalog;
        if (path.size() < 2) {
          for (std::string& name :
               path.empty() ? driver.ListSchemas() : driver.ListTables(path[0])) {
            catalog.entries.push_back({std::move(name)});
          }
          return catalog;
        }
        protocol::TableAddress address{path[0], path[1]};
        for (const SourceColumn& column : DescribeTable(driver, address)) {
          catalog.entries.push_back({column.name, column.type, column.source_type});
        }
        return catalog;
      });
}

}  // namespace weir::worker
