#include "worker/programs/exchange.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "worker/formats/exact_parquet.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;

constexpr const char* kInstant = "TIMESTAMP WITH TIME ZONE";
constexpr const char* kOnlyNulls = "\"NULL\"";
// The key of the Parquet metadata that runners/javascript/tables.mjs describes.
constexpr const char* kColumnsKey = "'weir.columns'";
constexpr std::string_view kSmallIntegers = "tinyint smallint integer utinyint usmallint";
constexpr std::string_view kLargeIntegers = "bigint uinteger ubigint hugeint uhugeint";

bool IsDateOrTime(const std::string& type) {
  const std::string name = lang::ParseType(type).name;
  return name == "date" || name.starts_with("timestamp");
}

// A time without a zone is taken for one in UTC.
std::string Convert(const std::string& value, const std::string& from, const std::string& to) {
  const auto cast = [](const std::string& what, const std::string& type) {
    return fmt::format("CAST({} AS {})", what, type);
  };
  if (from == to) return value;
  if (to == kInstant && IsDateOrTime(from))
    return "timezone('UTC', " + cast(value, "TIMESTAMP") + ")";
  if (from == kInstant && IsDateOrTime(to)) return cast("timezone('UTC', " + value + ")", to);
  if (!lang::ParseType(from).children.empty() && IsOneOf(to, "VARCHAR JSON"))
    return cast("to_json(" + value + ")", to);
  if (!lang::ParseType(to).children.empty() && from == "VARCHAR")
    return cast(cast(value, "JSON"), to);
  // A float means the number that it shows.
  if (IsOneOf(from, "FLOAT DOUBLE") || IsOneOf(to, "FLOAT DOUBLE"))
    return cast(cast(value, "VARCHAR"), to);
  return cast(value, to);
}

struct CandidateType {
  std::string type;
  std::string condition = "true";  // Of each value, which it calls {0}.
};

const CandidateType kSafeInteger{"DOUBLE", "{0} BETWEEN -9007199254740991 AND 9007199254740991"};

// R keeps an integer type's least value for NA, and a time as a DOUBLE of seconds.
std::vector<CandidateType> CandidatesOfR(const lang::Type& type) {
  const auto is_foreign = [](const lang::Type& part) {
    return !IsOneOf(part.name, "list struct varchar boolean double");
  };
  if (IsOneOf(type.name, kSmallIntegers)) return {{"INTEGER", "{0} > -2147483648"}, {"DOUBLE"}};
  if (IsOneOf(type.name, kLargeIntegers))
    return {kSafeInteger, {"BIGINT", "{0} > -9223372036854775808"}};
  if (IsOneOf(type.name, "decimal float")) return {{"DOUBLE"}};
  if (type.name.starts_with("timestamp"))
    return {{kInstant, "isfinite({0}) AND (abs(epoch({0})) < 4e9 OR epoch_us({0}) % 1000000 = 0)"}};
  if (type.name == "date") return {{"DATE", "isfinite({0})"}};
  if (type.name == "blob" || lang::FindType(type, is_foreign) == nullptr) return {{type.text}};
  return {};
}

std::vector<CandidateType> CandidatesOfJavaScript(const lang::Type& type) {
  if (IsOneOf(type.name, kLargeIntegers)) return {kSafeInteger, {"HUGEINT"}};
  if (IsOneOf(type.name, kSmallIntegers) || IsOneOf(type.name, "decimal float double"))
    return {{"DOUBLE"}};
  if (IsDateOrTime(type.text))
    return {{kInstant, "isfinite({0}) AND epoch_us({0}) % 1000 = 0 AND year({0}) < 275000"}};
  if (!type.children.empty())
    return {{"JSON", R"(NOT regexp_matches(to_json({0}), '[:,\[]-?(\d{{16}}|NaN|Infinity)'))"}};
  if (IsOneOf(type.name, "varchar boolean blob")) return {{type.text}};
  return {};
}

std::string Raw(const std::string& path) {
  return ReadParquet(path, "[]");
}

}  // namespace

bool Exchange::Holds(const std::string& rows, const Column& column, const std::string& type,
                     const std::string& condition) {
  if (type == column.type && condition == "true") return true;
  const std::string name = lang::QuoteName(column.name);
  const std::string back = Convert(Convert(name, column.type, type), type, column.type);
  try {
    return connection_
        .Fetch(fmt::format("SELECT '' FROM ({0}) WHERE {1} IS NOT NULL AND ({2} IS DISTINCT FROM "
                           "{1} OR NOT ({3})) LIMIT 1",
                           rows, name, back, fmt::format(fmt::runtime(condition), name)))
        .empty();
  } catch (const JobError& error) {
    if (error.failure().out_of_memory) throw;
    return false;  // A value cannot be cast.
  }
}

std::string Exchange::Choose(const std::string& rows, const Column& column) {
  const lang::Type type = lang::ParseType(column.type);
  const std::vector<CandidateType> candidates =
      language_ == "r" ? CandidatesOfR(type) : CandidatesOfJavaScript(type);
  const auto chosen = std::ranges::find_if(candidates, [&](const CandidateType& candidate) {
    return Holds(rows, column, candidate.type, candidate.condition);
  });
  const std::string as = chosen != candidates.end() ? chosen->type : "VARCHAR";
  if (chosen != candidates.begin() || candidates.empty()) {
    const char* large = language_ == "r" ? "integer64" : "BigInt";
    notes_.push_back(
        {MessageLevel::kInfo, fmt::format("column '{}' ({}) arrives as {}, which keeps its values",
                                          column.name, column.type,
                                          as == "VARCHAR"  ? "text"
                                          : as == "DOUBLE" ? "numbers"
                                                           : large)});
  }
  return as;
}

void Exchange::Write(const std::string& rows, const std::vector<Sent>& columns,
                     const std::string& path) {
  const bool is_javascript = language_ == "javascript";
  std::vector<std::string> values;
  Json header = Json::array();
  for (const auto& [own, as] : columns) {
    const bool is_text = is_javascript && IsOneOf(as, "HUGEINT JSON");
    values.push_back(fmt::format("{}{} AS {}", Convert(lang::QuoteName(own.name), own.type, as),
                                 is_text ? "::VARCHAR" : "", lang::QuoteName(own.name)));
    header.push_back({own.name, as == kInstant ? "TIMESTAMPTZ" : as});
  }
  const std::string options =
      is_javascript ? fmt::format(", COMPRESSION UNCOMPRESSED, KV_METADATA {{{}: {}}}", kColumnsKey,
                                  lang::QuoteText(header.dump()))
                    : "";
  connection_.Execute(fmt::format("COPY (SELECT {} FROM ({})) TO {} (FORMAT PARQUET{})",
                                  Join(values, ", "), rows, lang::QuoteText(path), options));
}

std::string Exchange::Send(const Statement& query, const protocol::Relation& relation,
                           const std::string& path) {
  // What is looked at and what is sent must be the same rows.
  std::string file = relation.parts.size() == 1 ? relation.parts[0].path : relation.path;
  std::string schema = relation.schema;
  if (file.empty() || relation.limit || !relation.table.empty()) {
    file = path + ".stored";
    schema = WriteParquet(connection_, query, false, file).schema;
  }
  const std::string rows = ReadParquet(file, schema);
  const std::vector<Column> columns = connection_.Describe(rows);
  if (first_table_.empty()) first_table_ = columns;
  const bool is_python = language_ == "python";
  const std::vector<Column> stored = is_python ? connection_.Describe(Raw(file)) : columns;
  std::vector<Sent> sent;
  for (size_t i = 0; i < columns.size(); ++i) {
    sent.push_back({columns[i], is_python ? stored[i].type : Choose(rows, columns[i])});
    if (stored[i].type == columns[i].type) continue;
    notes_.push_back(
        {MessageLevel::kInfo, fmt::format("column '{}' ({}) arrives as {}, which keeps its values",
                                          columns[i].name, columns[i].type, stored[i].type)});
  }
  sent_.insert(sent_.end(), sent.begin(), sent.end());
  if (is_python) return file;
  Write(rows, sent, path);
  return path;
}

std::string Exchange::SendParameters(const std::string& query, const std::string& path) {
  std::vector<Sent> sent;
  for (const Column& column : connection_.Describe(query)) {
    // 1.5 and [1, 2] are meant as the language's own.
    const std::string plain = column.type.starts_with("DECIMAL") ||
                                      (language_ == "r" && column.type.ends_with("INTEGER[]"))
                                  ? (column.type.ends_with("[]") ? "DOUBLE[]" : "DOUBLE")
                                  : column.type;
    const bool is_list = column.type.ends_with("[]") && language_ != "javascript";
    const bool is_plain = (language_ == "python" || is_list) && Holds(query, column, plain);
    sent.push_back({column, is_plain                ? plain
                            : language_ == "python" ? column.type
                                                    : Choose(query, column)});
  }
  Write(query, sent, path);
  return path;
}

std::string Exchange::ReadJavaScript(const std::string& written) {
  if (StatFile(written).value_or(FileStatus()).size == 0) return NoRows();
  const std::string header = connection_.FetchValue(
      fmt::format("SELECT decode(value) FROM parquet_kv_metadata({}) WHERE decode(key) = {}",
                  lang::QuoteText(EscapeGlob(written)), kColumnsKey));
  std::vector<std::string> values;
  for (const Json& column : Json::parse(header)) {
    const std::string type = column.at(1);
    if (!IsOneOf(type, "VARCHAR BOOLEAN BIGINT HUGEINT DOUBLE TIMESTAMPTZ BLOB JSON NULL"))
      throw JobError("the interpreter gave an unknown type");
    values.push_back((type == "NULL" ? type : fmt::format("#{}::{}", values.size() + 1, type)) +
                     " AS " + lang::QuoteName(column.at(0).get<std::string>()));
  }
  return fmt::format("SELECT {} FROM ({})", Join(values, ", "), Raw(written));
}

std::string Exchange::NoRows() {
  if (first_table_.empty()) throw JobError("it returned no row, and so no column");
  notes_.push_back(
      {MessageLevel::kInfo, "it returned no row, and so has the columns of its first input"});
  std::vector<std::string> values;
  for (const Column& column : first_table_)
    values.push_back(
        fmt::format("CAST(NULL AS {}) AS {}", column.type, lang::QuoteName(column.name)));
  return "SELECT " + Join(values, ", ") + " LIMIT 0";
}

std::string Exchange::Restored(const std::string& rows, const Column& column) {
  const auto sent =
      std::ranges::find(sent_, column.name, [](const Sent& it) { return it.own.name; });
  if (sent == sent_.end() || sent->own.type == column.type) return {};
  if (column.type == kOnlyNulls) return fmt::format("CAST(NULL AS {})", sent->own.type);
  // JavaScript has one kind of number, and a whole one says nothing of its column.
  const bool is_whole =
      language_ == "javascript" && column.type == "BIGINT" && IsOneOf(sent->as, "DOUBLE HUGEINT");
  if (sent->as != column.type && !is_whole) return {};
  const std::string name = lang::QuoteName(column.name);
  std::string restored = Convert(name, column.type, sent->own.type);
  if (Holds(rows, column, sent->own.type)) return restored;
  notes_.push_back({MessageLevel::kInfo,
                    fmt::format("column '{}' is now {}, since {} does not hold its new values",
                                column.name, column.type, sent->own.type)});
  return {};
}

protocol::TaskResult Exchange::Receive(const std::string& written, const std::string& path) {
  const bool is_javascript = language_ == "javascript";
  const std::string rows =
      "FROM (" + (is_javascript ? ReadJavaScript(written) : Raw(written)) + ")";
  std::vector<std::string> replaced;
  Json schema = Json::array();
  for (const Column& column : connection_.Describe(rows)) {
    schema.push_back({{"name", column.name}, {"type", column.type}});
    if (const std::string restored = Restored(rows, column); !restored.empty())
      replaced.push_back(restored + " AS " + lang::QuoteName(column.name));
  }
  WrittenParquet stored{.schema = schema.dump()};
  if (replaced.empty() && !is_javascript) {
    stored.rows = connection_.Count("(" + rows + ")");
    Replace(written, path);
  } else {
    stored = WriteParquet(
        connection_,
        replaced.empty() ? rows : "SELECT * REPLACE (" + Join(replaced, ", ") + ") " + rows, false,
        path);
  }
  return {.rows = stored.rows, .digest = DigestFile(path), .schema = stored.schema};
}

}  // namespace weir::worker
