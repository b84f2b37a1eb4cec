#include "worker/formats/exact_parquet.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "protocol/schema.h"
#include "worker/duck/column_watch.h"
#include "worker/formats/collations.h"

namespace weir::worker {
namespace {

// Parquet keeps these as they are.
constexpr std::string_view kNative =
    "boolean tinyint smallint integer bigint utinyint usmallint uinteger ubigint float double "
    "decimal date time time_ns timestamp timestamp_ns timestamp_with_time_zone timestamptz_ns uuid "
    "varchar blob json null";
// Parquet keeps the values of these, and a cast restores the type.
constexpr std::string_view kCastBack = "timestamp_s timestamp_ms array union tuple";
// The text of these is exact.
constexpr std::string_view kAsText =
    "hugeint uhugeint bignum bit enum interval time_with_time_zone geometry";

// A column is read as a CASE whose first branch, never taken, lends it its collations.
constexpr std::string_view kWithCollation = "CASE WHEN false THEN ";

bool IsHuge(const lang::Type& type) {
  return IsOneOf(type.name, "hugeint uhugeint");
}

// Of such a type nothing is known, so what was written is compared with what was computed.
bool IsUnproven(const lang::Type& type) {
  return type.children.empty() && !IsOneOf(type.name, kNative) && !IsOneOf(type.name, kCastBack) &&
         !IsOneOf(type.name, kAsText) && type.name != "struct";
}

bool NeedsCast(const lang::Type& type) {
  if (!type.children.empty()) return IsOneOf(type.name, kCastBack);
  return !IsOneOf(type.name, kNative) && type.name != "variant";
}

// Parquet turns these into structs.
bool IsStructLike(const lang::Type& type) {
  return IsOneOf(type.name, "union tuple") && !type.children.empty();
}

size_t StructLikeDepth(const lang::Type& type) {
  size_t depth = 0;
  for (const lang::Type& child : type.children) depth = std::max(depth, StructLikeDepth(child));
  return depth + (IsStructLike(type) ? 1 : 0);
}

// The type that is written. Every sum of integers is a HUGEINT, so those stay numbers, for other
// readers' sake, unless one has 39 digits. Unions and tuples below the first `levels` are given as
// the structs that they come back as.
std::string StoredType(const lang::Type& type, bool huge_as_text, size_t levels = SIZE_MAX) {
  if (IsHuge(type) && !huge_as_text) return "DECIMAL(38,0)";
  if (IsOneOf(type.name, "timestamp_s timestamp_ms")) return "TIMESTAMP";
  if (type.children.empty()) return NeedsCast(type) ? "VARCHAR" : type.text;
  const bool as_struct = IsStructLike(type) && levels == 0;
  if (IsStructLike(type) && !as_struct) --levels;
  std::vector<std::string> members;
  if (as_struct && type.name == "union") members.emplace_back("element1 UTINYINT");
  for (size_t i = 0; i < type.children.size(); ++i) {
    const std::string field = !type.fields.empty() ? lang::QuoteName(type.fields[i]) + " "
                              : as_struct          ? fmt::format("element{} ", i + 1)
                                                   : "";
    members.push_back(field + StoredType(type.children[i], huge_as_text, levels));
  }
  if (IsOneOf(type.name, "list array")) return members[0] + "[]";
  return (as_struct ? "struct" : type.name) + "(" + Join(members, ", ") + ")";
}

// A struct casts only to a union of exactly its members, so each level takes a cast of its own.
std::string Decode(std::string value, const lang::Type& type, bool huge_as_text) {
  for (size_t levels = 1; levels <= StructLikeDepth(type); ++levels) {
    value = fmt::format("CAST({} AS {})", value, StoredType(type, huge_as_text, levels));
  }
  return fmt::format("CAST({} AS {})", value, type.text);
}

void Verify(Connection& connection, const Statement& query, const Column& column,
            const std::string& read_back) {
  const std::vector<Row> changed = connection.Fetch(
      fmt::format("SELECT CAST(a.{0} AS VARCHAR) AS before FROM ({1}) a POSITIONAL JOIN ({2}) b "
                  "WHERE before IS DISTINCT FROM CAST(b.{0} AS VARCHAR) LIMIT 1",
                  lang::QuoteName(column.name), query.text(), read_back));
  if (changed.empty()) return;
  throw JobError(fmt::format("column '{}' ({}) cannot be stored without changing the value {}",
                             column.name, column.type, changed[0][0].value_or("NULL")),
                 "cast the column to a plainer type");
}

// `more` are further columns, each after a comma.
std::string ScanOfFiles(std::span<const protocol::StoredPart> parts, const std::string& schema,
                        const std::string& more = {}) {
  std::vector<std::string> paths;
  for (const protocol::StoredPart& part : parts) {
    if (!part.path.empty()) paths.push_back(lang::QuoteText(EscapeGlob(part.path)));
  }
  std::vector<std::string> decoded;
  // Most have no encoded column, and a run may read thousands.
  for (const nlohmann::json& column : schema.find("\"read\":") == std::string::npos
                                          ? nlohmann::json::array()
                                          : nlohmann::json::parse(schema)) {
    if (!column.contains("read")) continue;
    decoded.push_back(column["read"].get<std::string>() + " AS " +
                      lang::QuoteName(column["name"].get<std::string>()));
  }
  if (paths.empty()) return NoRowsOf(protocol::StoredColumns(schema));  // They are only planned.
  // Parsing is much of a small query's time, so the usual scan has no word that it can do without.
  std::string arguments = paths.size() == 1 ? paths[0] : "[" + Join(paths, ", ") + "]";
  // A folder named region=eu above the project must not become a column.
  if (arguments.find('=') != std::string::npos) arguments += ", hive_partitioning = false";
  const std::string star = decoded.empty() ? more : " REPLACE (" + Join(decoded, ", ") + ")" + more;
  return fmt::format("{}FROM read_parquet({})", star.empty() ? "" : "SELECT *" + star + " ",
                     arguments);
}

// It hides the one of this name that DuckDB adds to a scan.
bool HasColumn(const std::string& schema, std::string_view name) {
  return Lower(schema).find(fmt::format(R"("name":"{}")", name)) != std::string::npos;
}

// Each row's position among the rows of all the parts.
std::string RowNumberSql(const protocol::Relation& relation) {
  if (relation.parts.size() < 2) return protocol::kRowNumber;
  if (HasColumn(relation.schema, "file_index")) return "row_number() OVER () - 1";
  std::vector<uint64_t> firsts = {0};
  for (const protocol::StoredPart& part : relation.parts)
    firsts.push_back(firsts.back() + part.rows);
  return fmt::format("{} + [{}][file_index::BIGINT + 1]", protocol::kRowNumber,
                     fmt::join(firsts, ", "));
}

bool AreWrittenAsTheyAre(const std::vector<Column>& columns) {
  return std::ranges::none_of(columns, [](const Column& column) {
    const lang::Type type = lang::ParseType(column.type);
    return lang::FindType(type, NeedsCast) != nullptr ||
           lang::FindType(type, IsUnproven) != nullptr;
  });
}

Statement CopyTo(const Statement& rows, const std::string& path, const std::string& options) {
  return rows.Within("COPY ", fmt::format(" TO {} ({})", lang::QuoteText(path), options));
}

ParquetFormat FormatOf(Connection& connection, const Statement& query, bool may_collate,
                       bool huge_as_text) {
  const std::vector<Column> columns = connection.Describe(query);
  return ParquetFormat(
      columns,
      may_collate ? CollatedConstants(connection, query, columns) : std::vector<std::string>(),
      huge_as_text);
}

}  // namespace

ParquetFormat::ParquetFormat(Connection& connection, const Statement& query, bool may_collate,
                             bool huge_as_text)
    : ParquetFormat(FormatOf(connection, query, may_collate, huge_as_text)) {}

ParquetFormat::ParquetFormat(std::vector<Column> columns, const std::vector<std::string>& constants,
                             bool huge_as_text)
    : columns_(std::move(columns)) {
  std::vector<std::string> encoded;
  auto schema = nlohmann::json::array();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const lang::Type type = lang::ParseType(columns_[i].type);
    const std::string name = lang::QuoteName(columns_[i].name);
    std::string read = name;
    if (lang::FindType(type, NeedsCast) != nullptr) {
      const std::string stored = StoredType(type, huge_as_text);
      encoded.push_back(fmt::format("CAST({0} AS {1}) AS {0}", name, stored));
      read = Decode(name, type, huge_as_text);
      if (stored == "VARCHAR" && type.name != "enum") written_as_text_.push_back(columns_[i]);
    }
    if (!constants.empty() && !constants[i].empty())
      read = fmt::format("{}{} ELSE {} END", kWithCollation, constants[i], read);
    schema.push_back({{"name", columns_[i].name}, {"type", columns_[i].type}});
    if (read != name) schema.back()["read"] = read;
    if (lang::FindType(type, IsUnproven) != nullptr) unproven_.push_back(columns_[i]);
    if (lang::FindType(type, IsHuge) == nullptr) continue;
    has_huge_ = true;
    if (huge_as_text) schema.back()["as_text"] = true;
  }
  schema_ = schema.dump();
  select_ = encoded.empty() ? "FROM " : "SELECT * REPLACE (" + Join(encoded, ", ") + ") FROM ";
}

uint64_t ParquetFormat::Write(Connection& connection, const Statement& query,
                              const std::string& path, const std::string& options) const {
  return connection.Execute(CopyTo(query.Within(select_), path, options));
}

bool ParquetFormat::IsHugeOverflow(const JobError& error) const {
  return has_huge_ && error.failure().message.find("DECIMAL(38,0)") != std::string::npos;
}

WrittenParquet WriteParquet(Connection& connection, Statement query, bool may_collate,
                            const std::string& path, const std::string& options) {
  std::optional<std::vector<Column>> columns;
  // Most queries need no encoding, and for a small one planning is most of the work.
  if (!may_collate) {
    const ColumnWatch watch(AreWrittenAsTheyAre);
    const uint64_t rows = connection.Execute(CopyTo(ColumnWatch::Watched(query), path, options));
    if (watch.has_accepted()) return {rows, protocol::SchemaOf(watch.columns().value())};
    columns = watch.columns();
    RemoveTree(path);
  }
  ParquetFormat format =
      columns ? ParquetFormat(*columns) : ParquetFormat(connection, query, may_collate);
  if (!format.unproven().empty()) query = connection.Materialize(query);
  uint64_t rows = 0;
  try {
    rows = format.Write(connection, query, path, options);
  } catch (const JobError& error) {
    if (!format.IsHugeOverflow(error)) throw;
    RemoveTree(path);
    format = ParquetFormat(connection, query, may_collate, true);
    rows = format.Write(connection, query, path, options);
  }
  for (const Column& column : format.unproven())
    Verify(connection, query, column, ReadParquet(path, format.schema()));
  return {rows, format.schema(), format.written_as_text()};
}

std::string ReadParquet(const std::string& path, const std::string& schema) {
  return ScanOfFiles({{{.path = path}}}, schema);
}

std::string ReadParquet(std::span<const protocol::StoredPart> parts, const std::string& schema) {
  return ScanOfFiles(parts, schema);
}

std::string ReadParquet(const protocol::Relation& relation) {
  const std::vector<protocol::StoredPart> one = {{.path = relation.path}};
  return ScanOfFiles(relation.parts.empty() ? one : relation.parts, relation.schema,
                     relation.numbered
                         ? fmt::format(", {} AS {}", RowNumberSql(relation), protocol::kRowNumber)
                         : "");
}

std::string ReadParquetRange(const protocol::StoredPart& part, const std::string& schema,
                             uint64_t begin, uint64_t end) {
  std::string all = ScanOfFiles({&part, 1}, schema);
  if (end - begin == part.rows) return all;
  if (HasColumn(schema, protocol::kRowNumber))
    return fmt::format("{} LIMIT {} OFFSET {}", all, end - begin, begin);
  return fmt::format("{0} WHERE {1} >= {2} AND {1} < {3}", all, protocol::kRowNumber, begin, end);
}

std::string ReadParquetWithFileNumbers(std::span<const protocol::StoredPart> parts,
                                       const std::string& schema, const std::string& column) {
  if (!HasColumn(schema, "file_index"))
    return ScanOfFiles(parts, schema, ", file_index AS " + column);
  std::vector<std::string> scans;
  for (size_t i = 0; i < parts.size(); ++i)
    scans.push_back(ScanOfFiles(parts.subspan(i, 1), schema, fmt::format(", {} AS {}", i, column)));
  return Join(scans, " UNION ALL ");
}

std::string CollatedConstantIn(const std::string& schema, const std::string& column) {
  for (const nlohmann::json& entry : nlohmann::json::parse(schema)) {
    const std::string read = entry.value("read", "");
    if (SameWord(entry["name"].get<std::string>(), column) && read.starts_with(kWithCollation))
      return read.substr(0, read.find(" ELSE ")).substr(kWithCollation.size());
  }
  return {};
}

bool HasHugeAsText(const std::string& schema) {
  return schema.find(R"("as_text":true)") != std::string::npos;
}

std::string RowOfNulls(const std::vector<Column>& columns) {
  std::vector<std::string> nulls;
  for (const Column& column : columns)
    nulls.push_back("NULL::" + column.type + " AS " + lang::QuoteName(column.name));
  return "SELECT " + Join(nulls, ", ");
}

std::string NoRowsOf(const std::vector<Column>& columns) {
  return RowOfNulls(columns) + " WHERE false";
}

}  // namespace weir::worker
