#include "worker/readers/parquet_files.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "worker/exact/exact_types.h"
#include "worker/readers/united_columns.h"

namespace weir::worker {
namespace {

// Files that follow each other and have one schema.
struct ParquetGroup {
  std::vector<std::string> files;
  std::string scan;
  std::vector<Column> columns;
  std::vector<std::string> casts;

  const Column* Find(const std::string& name) const {
    const auto found =
        std::ranges::find_if(columns, [&](auto& it) { return SameWord(it.name, name); });
    return found == columns.end() ? nullptr : &*found;
  }
};

std::vector<ParquetGroup> GroupBySchema(const std::vector<std::string>& files,
                                        Connection& connection) {
  std::map<std::string, std::string> schemas;
  for (const Row& row : connection.Fetch(fmt::format(
           "SELECT file_name, sum(hash(name, type, converted_type, logical_type, scale, "
           "\"precision\"))::VARCHAR FROM parquet_schema({}) GROUP BY ALL",
           FileListSql(files)))) {
    schemas[row[0].value()] = row[1].value();
  }
  std::vector<ParquetGroup> groups;
  for (const std::string& file : files) {
    if (groups.empty() || schemas[file] != schemas[groups.back().files[0]]) groups.emplace_back();
    groups.back().files.push_back(file);
  }
  return groups;
}

void ReportPartialColumn(const std::vector<ParquetGroup>& groups, const std::string& name,
                         FileReading& reading) {
  std::vector<std::string> having;
  std::vector<std::string> lacking;
  for (const ParquetGroup& group : groups) {
    std::vector<std::string>& files = group.Find(name) != nullptr ? having : lacking;
    files.insert(files.end(), group.files.begin(), group.files.end());
  }
  if (!lacking.empty()) reading.Note(PartialColumnWarning(name, having, lacking));
}

// Adds the casts that keep a column exact. `united` is the type that DuckDB would give it.
bool KeepExact(std::vector<ParquetGroup>& groups, const Column& united, FileReading& reading) {
  std::vector<ColumnToUnite> parts;
  std::vector<ParquetGroup*> owners;
  for (ParquetGroup& group : groups) {
    const Column* own = group.Find(united.name);
    if (own == nullptr) continue;
    parts.push_back({own->name, own->type, group.scan});
    owners.push_back(&group);
  }
  if (std::ranges::count(parts, united.type, &ColumnToUnite::type) == std::ssize(parts))
    return false;
  const std::optional<std::string> type = FindExactType(parts, reading.connection());
  for (size_t i = 0; i < parts.size(); ++i) {
    if (type) {
      owners[i]->casts.push_back(ExactCast(parts[i], *type) + " AS " +
                                 lang::QuoteName(parts[i].name));
    } else if (!lang::ParseType(united.type).children.empty() &&
               DropsDecimals(parts[i].type, united.type)) {
      throw JobError(
          fmt::format("{}: column '{}' is {}, which would be rounded to {} beside the other files",
                      owners[i]->files[0], united.name, parts[i].type, united.type),
          "load these files apart, and cast the column to one type before you unite them");
    }
  }
  if (type)
    reading.Inform(
        fmt::format("column '{}' is {}, which holds the values of every file", united.name, *type));
  return true;
}

}  // namespace

std::optional<std::string> UniteParquetFiles(const std::vector<std::string>& files,
                                             const std::string& arguments, bool by_name,
                                             FileReading& reading) {
  if (files.size() < 2) return std::nullopt;
  Connection& connection = reading.connection();
  std::vector<ParquetGroup> groups = GroupBySchema(files, connection);
  if (groups.size() == 1) return std::nullopt;
  for (ParquetGroup& group : groups) {
    group.scan = "read_parquet(" + FileListSql(group.files) + arguments + ")";
    group.columns = connection.Describe("FROM " + group.scan);
  }
  const std::vector<Column> united =
      connection.Describe("FROM read_parquet(" + FileListSql(files) + arguments + ")");
  bool differs = false;
  std::vector<std::string> names;
  for (const Column& column : united) {
    if (by_name) ReportPartialColumn(groups, column.name, reading);
    differs |= KeepExact(groups, column, reading);
    names.push_back(lang::QuoteName(column.name));
  }
  // Without by_name, DuckDB would cast every file to the types of the first.
  const bool has_casts =
      std::ranges::any_of(groups, [](auto& group) { return !group.casts.empty(); });
  if (by_name ? !has_casts : !differs) return std::nullopt;
  std::vector<std::string> queries;
  for (const ParquetGroup& group : groups) {
    queries.push_back(fmt::format(
        "SELECT {} FROM (SELECT * {}FROM {})", by_name ? "*" : Join(names, ", "),
        group.casts.empty() ? "" : "REPLACE (" + Join(group.casts, ", ") + ") ", group.scan));
  }
  return fmt::format("SELECT {} FROM ({})", Join(names, ", "),
                     Join(queries, " UNION ALL BY NAME "));
}

}  // namespace weir::worker
