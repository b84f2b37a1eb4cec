#include "worker/readers/parquet_files.h"

#include <fmt/core.h>

#include <map>

#include "base/files.h"
#include "base/hash.h"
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

struct ParquetFooter {
  std::string schema;  // A digest.
  uint64_t rows = 0;
};

// Rows are counted only in a job with parts.
std::map<std::string, ParquetFooter> ReadFooters(const std::vector<std::string>& files,
                                                 FileReading& reading) {
  PartCache* cache = reading.cache();
  std::map<std::string, ParquetFooter> footers;
  std::map<std::string, std::string> keys;
  std::vector<std::string> unknown;
  for (const std::string& file : files) {
    if (cache != nullptr) keys[file] = cache->KeyOf({"footer", cache->VersionOf(file)});
    const protocol::KeptPart* known = cache == nullptr ? nullptr : cache->Find(keys[file]);
    if (known == nullptr) {
      unknown.push_back(file);
    } else {
      footers[file] = {known->note.substr(known->note.find(' ') + 1), std::stoull(known->note)};
    }
  }
  if (unknown.empty()) return footers;
  for (const Row& row : reading.connection().Fetch(
           fmt::format("SELECT file_name, md5(string_agg([name, type, converted_type, "
                       "logical_type, repetition_type, "
                       "num_children::TEXT, scale::TEXT, \"precision\"::TEXT]::TEXT, '' ORDER BY "
                       "column_id)) FROM parquet_schema({}) GROUP BY ALL",
                       FileListSql(unknown)))) {
    footers[row[0].value()].schema = row[1].value();
  }
  if (cache == nullptr) return footers;
  for (const Row& row : reading.connection().Fetch(
           fmt::format("SELECT file_name, num_rows::VARCHAR FROM parquet_file_metadata({})",
                       FileListSql(unknown)))) {
    footers[row[0].value()].rows = CountIn(row[1]);
  }
  for (const std::string& file : unknown)
    cache->KeepNote(keys[file], fmt::format("{} {}", footers[file].rows, footers[file].schema));
  return footers;
}

std::vector<ParquetGroup> GroupBySchema(const std::vector<std::string>& files,
                                        std::map<std::string, ParquetFooter>& footers) {
  std::vector<ParquetGroup> groups;
  for (const std::string& file : files) {
    if (groups.empty() || footers[file].schema != footers[groups.back().files[0]].schema)
      groups.emplace_back();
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

std::string ParquetScan(const std::vector<std::string>& files, const std::string& arguments) {
  return "read_parquet(" + FileListSql(files) + arguments + ")";
}

// Gives each group its casts.
std::optional<std::string> UniteGroups(std::vector<ParquetGroup>& groups,
                                       const std::vector<std::string>& files,
                                       const std::string& arguments, bool by_name,
                                       FileReading& reading) {
  Connection& connection = reading.connection();
  if (groups.size() == 1) return std::nullopt;
  for (ParquetGroup& group : groups) {
    group.scan = ParquetScan(group.files, arguments);
    group.columns = connection.Describe("FROM " + group.scan);
  }
  const std::vector<Column> united = connection.Describe("FROM " + ParquetScan(files, arguments));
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

// What precedes the scan of some of a group's files, so that it gives the united columns.
std::string SelectUnited(const ParquetGroup& group, const std::vector<Column>& united) {
  std::vector<std::string> values;
  for (const Column& column : united) {
    const std::string name = lang::QuoteName(column.name);
    const bool is_absent = !group.columns.empty() && group.Find(column.name) == nullptr;
    values.push_back(
        fmt::format("CAST({} AS {}) AS {}", is_absent ? "NULL" : name, column.type, name));
  }
  return fmt::format("SELECT {} FROM (SELECT * {}FROM ", Join(values, ", "),
                     group.casts.empty() ? "" : "REPLACE (" + Join(group.casts, ", ") + ") ");
}

// The names in a path's folders such as day=1, in order.
std::vector<std::string> FolderColumns(const std::string& file) {
  std::vector<std::string> names;
  for (const std::string& folder : Split(FolderOf(file), '/')) {
    if (const size_t equals = folder.find('='); equals != std::string::npos)
      names.push_back(folder.substr(0, equals));
  }
  return names;
}

// What to add to the arguments so that a file alone gets the same columns from its folders as it
// does among the others: day=007 is a number alone, but text beside day=x. Nothing if that is
// unsure.
std::optional<std::string> FolderTypes(const std::vector<std::string>& files,
                                       const std::string& arguments,
                                       const std::vector<Column>& united) {
  const std::vector<std::string> names = FolderColumns(files[0]);
  if (!std::ranges::all_of(files, [&](auto& file) { return FolderColumns(file) == names; }))
    return std::nullopt;
  const std::string given = Lower(ReplaceAll(arguments, " ", ""));
  if (names.empty() || given.find("hive_partitioning=false") != std::string::npos) return "";
  std::vector<std::string> types;
  for (const std::string& name : names) {
    const auto column = std::ranges::find(united, name, &Column::name);
    if (column == united.end() || given.find("hive_types") != std::string::npos)
      return std::nullopt;
    types.push_back(lang::QuoteText(name) + ": " + lang::QuoteText(column->type));
  }
  return ", hive_types = {" + Join(types, ", ") + "}";
}

// Without union_by_name, reading the files together then fails.
bool LacksColumn(const ParquetGroup& group, const std::vector<Column>& united) {
  return !group.columns.empty() && std::ranges::any_of(united, [&](const Column& column) {
    return group.Find(column.name) == nullptr;
  });
}

}  // namespace

std::optional<std::string> UniteParquetFiles(const std::vector<std::string>& files,
                                             const std::string& arguments, bool by_name,
                                             FileReading& reading) {
  if (files.size() < 2) return std::nullopt;
  std::map<std::string, ParquetFooter> footers = ReadFooters(files, reading);
  std::vector<ParquetGroup> groups = GroupBySchema(files, footers);
  return UniteGroups(groups, files, arguments, by_name, reading);
}

NamedInput InputOfParquet(const std::vector<std::string>& files, const std::string& arguments,
                          bool by_name, FileReading& reading) {
  constexpr uint64_t kUsualBytesInRow = 16;
  std::map<std::string, ParquetFooter> footers;
  if (files.size() > 1) {
    footers = ReadFooters(files, reading);
  } else {
    footers[files[0]].rows = StatFile(files[0]).value_or(FileStatus()).size / kUsualBytesInRow;
  }
  std::vector<ParquetGroup> groups = GroupBySchema(files, footers);
  std::string all = UniteGroups(groups, files, arguments, by_name, reading)
                        .value_or("FROM " + ParquetScan(files, arguments));
  const bool has_folder_columns = Join(files, "").find('=') != std::string::npos;
  NamedInput input{
      .columns = reading.connection().Describe(groups.size() > 1 || has_folder_columns
                                                   ? all
                                                   : "FROM " + ParquetScan({files[0]}, arguments))};
  std::vector<std::string> selects;  // For each file.
  for (const ParquetGroup& group : groups) {
    const std::string select = SelectUnited(group, input.columns);
    for (const std::string& file : group.files) {
      selects.push_back(select);
      input.slices.push_back({file, Digest(select + arguments + reading.cache()->VersionOf(file)),
                              footers[file].rows});
    }
  }
  const std::optional<std::string> folder_types = FolderTypes(files, arguments, input.columns);
  if (!folder_types) input.JoinSlices("folders whose names give different columns");
  if (!by_name &&
      std::ranges::any_of(groups, [&](auto& group) { return LacksColumn(group, input.columns); }))
    input.JoinSlices("files that lack a column");
  input.rows = [=, count = input.slices.size()](std::span<const size_t> slices) {
    if (slices.size() == count) return all;
    std::vector<std::string> queries;
    for (size_t next = 0; next < slices.size();) {
      const std::string& select = selects[slices[next]];
      std::vector<std::string> alike;
      for (; next < slices.size() && selects[slices[next]] == select; ++next)
        alike.push_back(files[slices[next]]);
      queries.push_back(select + ParquetScan(alike, arguments + folder_types.value()) + ")");
    }
    return Join(queries, " UNION ALL ");
  };
  return input;
}

}  // namespace weir::worker
