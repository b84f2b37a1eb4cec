#include "worker/formats/exact_parquet.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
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

class ParquetWriter {
 public:
  ParquetWriter(Connection& connection, Statement query)
      : connection_(connection), query_(std::move(query)), columns_(connection.Describe(query_)) {
    for (const Column& column : columns_) types_.push_back(lang::ParseType(column.type));
    constants_.resize(columns_.size());
  }

  WrittenParquet Write(bool may_collate, const std::string& path, const std::string& options) {
    if (may_collate) constants_ = CollatedConstants(connection_, query_, columns_);
    if (Any(IsUnproven)) query_ = connection_.Materialize(query_);
    WrittenParquet written;
    try {
      written = Copy(false, path, options);
    } catch (const JobError& error) {
      if (!Any(IsHuge) || error.failure().message.find("DECIMAL(38,0)") == std::string::npos) throw;
      RemoveTree(path);
      written = Copy(true, path, options);
    }
    if (Any(IsUnproven)) Verify(ReadParquet(path, written.schema));
    return written;
  }

 private:
  bool Any(bool (*predicate)(const lang::Type&)) const {
    return std::ranges::any_of(types_,
                               [&](const lang::Type& t) { return lang::FindType(t, predicate); });
  }

  WrittenParquet Copy(bool huge_as_text, const std::string& path, const std::string& options) {
    WrittenParquet written;
    std::vector<std::string> encoded;
    auto schema = nlohmann::json::array();
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string name = lang::QuoteName(columns_[i].name);
      std::string read = name;
      if (lang::FindType(types_[i], NeedsCast) != nullptr) {
        const std::string stored = StoredType(types_[i], huge_as_text);
        encoded.push_back(fmt::format("CAST({0} AS {1}) AS {0}", name, stored));
        read = Decode(name, types_[i], huge_as_text);
        if (stored == "VARCHAR" && types_[i].name != "enum") {
          written.written_as_text.push_back(columns_[i]);
        }
      }
      if (!constants_[i].empty()) {
        read = fmt::format("CASE WHEN false THEN {} ELSE {} END", constants_[i], read);
      }
      schema.push_back({{"name", columns_[i].name}, {"type", columns_[i].type}});
      if (read != name) schema.back()["read"] = read;
    }
    written.schema = schema.dump();
    const Statement rows = query_.Within(
        encoded.empty() ? "FROM " : "SELECT * REPLACE (" + Join(encoded, ", ") + ") FROM ");
    written.rows = connection_.Execute(
        rows.Within("COPY ", fmt::format(" TO {} ({})", lang::QuoteText(path), options)));
    return written;
  }

  void Verify(const std::string& read_back) {
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (lang::FindType(types_[i], IsUnproven) == nullptr) continue;
      const std::vector<Row> changed = connection_.Fetch(fmt::format(
          "SELECT CAST(a.{0} AS VARCHAR) AS before FROM ({1}) a POSITIONAL JOIN ({2}) b "
          "WHERE before IS DISTINCT FROM CAST(b.{0} AS VARCHAR) LIMIT 1",
          lang::QuoteName(columns_[i].name), query_.text(), read_back));
      if (changed.empty()) continue;
      throw JobError(
          fmt::format("column '{}' ({}) cannot be stored without changing the value {}",
                      columns_[i].name, columns_[i].type, changed[0][0].value_or("NULL")),
          "cast the column to a plainer type");
    }
  }

  Connection& connection_;
  Statement query_;
  std::vector<Column> columns_;
  std::vector<lang::Type> types_;
  std::vector<std::string> constants_;
};

}  // namespace

WrittenParquet WriteParquet(Connection& connection, Statement query, bool may_collate,
                            const std::string& path, const std::string& options) {
  return ParquetWriter(connection, std::move(query)).Write(may_collate, path, options);
}

std::string ReadParquet(const std::string& path, const std::string& schema, bool numbered) {
  std::vector<std::string> decoded;
  for (const nlohmann::json& column : nlohmann::json::parse(schema)) {
    if (!column.contains("read")) continue;
    decoded.push_back(column["read"].get<std::string>() + " AS " +
                      lang::QuoteName(column["name"].get<std::string>()));
  }
  // A folder named region=eu above the project must not become a column.
  return fmt::format("SELECT * {}{}FROM read_parquet({}, hive_partitioning = false)",
                     decoded.empty() ? "" : "REPLACE (" + Join(decoded, ", ") + ") ",
                     numbered ? fmt::format(", {} ", protocol::kRowNumber) : "",
                     lang::QuoteText(EscapeGlob(path)));
}

}  // namespace weir::worker
