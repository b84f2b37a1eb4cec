#include "worker/drivers/trino/trino_types.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/drivers/driver.h"
#include "worker/drivers/mapping.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kTrinoToDuckDb =
    "boolean=BOOLEAN;tinyint=TINYINT;smallint=SMALLINT;integer=INTEGER;bigint=BIGINT;real=FLOAT;"
    "double=DOUBLE;varbinary=BLOB;date=DATE;time=TIME;time_with_time_zone=TIMETZ;"
    "timestamp=TIMESTAMP;timestamp_with_time_zone=TIMESTAMPTZ;uuid=UUID;json=JSON;"
    "interval_day_to_second interval_year_to_month=INTERVAL";

TrinoType MapSignature(const Json& signature, const std::string& value, int depth);

void MapTrinoNested(TrinoType& type, const Json& arguments, const std::string& value, int depth) {
  const std::string item = fmt::format("x{}", depth);
  const bool is_row = type.name == "row";
  std::vector<std::string> members;
  std::vector<std::string> selects;
  bool is_changed = type.name == "map";  // In JSON, a map's keys would be strings.
  for (const Json& argument : arguments) {
    const Json& member = argument.at("value");
    const std::string position = std::to_string(members.size() + 1);
    const std::string part =
        type.name == "array" ? item : fmt::format("{}[{}]", is_row ? value : item, position);
    TrinoType child = MapSignature(is_row ? member.at("typeSignature") : member, part, depth + 1);
    const std::string name = member.value(Json::json_pointer("/fieldName/name"), position);
    // Only a whole column is fitted.
    members.push_back((is_row ? lang::QuoteName(name) + " " : "") +
                      (child.column.fit ? "VARCHAR" : child.column.type));
    selects.push_back(child.select);
    is_changed |= child.select != part;
    type.children.push_back(std::move(child));
  }
  const std::string parts = Join(selects, ", ");
  if (is_row) {
    type.column.type = "STRUCT(" + Join(members, ", ") + ")";
    type.select = fmt::format("IF({} IS NOT NULL, ROW({}))", value, parts);
  } else if (type.name == "map") {
    type.column.type = "MAP(" + Join(members, ", ") + ")";
    type.select = fmt::format("transform(map_entries({}), {} -> ROW({}))", value, item, parts);
  } else {
    type.column.type = members.at(0) + "[]";
    type.select = fmt::format("transform({}, {} -> {})", value, item, parts);
  }
  if (!is_changed) type.select = value;
}

TrinoType MapSignature(const Json& signature, const std::string& value, int depth) {
  TrinoType type{.name = ReplaceAll(signature.at("rawType").get<std::string>(), " ", "_"),
                 .select = value};
  SourceColumn& column = type.column;
  const Json& arguments = signature.at("arguments");
  const auto number = [&](size_t at) { return arguments.at(at).at("value").get<int>(); };
  if (std::string known = LookUpType(kTrinoToDuckDb, {.name = type.name}); !known.empty()) {
    column.type = std::move(known);
  }
  if (IsOneOf(type.name, "array map row")) MapTrinoNested(type, arguments, value, depth);
  if (type.name == "decimal") AsDecimal(column, number(0), number(1));
  if (type.name.starts_with("time")) AsTime(column, column.type, number(0));
  if (type.name == "real") {
    type.select = "CAST(" + value + " AS double)";  // Or it would be rounded twice.
  } else if (type.name == "timestamp_with_time_zone") {
    type.select = "at_timezone(" + value + ", 'UTC')";  // A named zone repeats an hour each year.
  } else if (type.name == "interval_day_to_second") {
    type.select = "to_milliseconds(" + value + ")";
  } else if (type.name == "varbinary" && depth > 0) {
    type.select = "regexp_replace(to_hex(" + value + R"(), '..', '\\x$0'))";
  } else if (type.name == "varbinary") {
    column.convert = "from_base64({})";
  }
  return type;
}

std::string TrinoMember(const TrinoType& type, const Json& value) {
  if (value.is_null()) return "NULL";
  if (!type.children.empty()) return TrinoText(type, value);
  return QuoteMember(TrinoText(type, value));
}

std::string TrinoNestedText(const TrinoType& type, const Json& value) {
  std::vector<std::string> members;
  for (const Json& item : value) {
    members.push_back(
        type.name == "map"
            ? TrinoMember(type.children[0], item.at(0)) + "=" +
                  TrinoMember(type.children[1], item.at(1))
            : TrinoMember(type.children.at(type.name == "row" ? members.size() : 0), item));
  }
  const std::string_view brackets = type.name == "map" ? "{}" : type.name == "row" ? "()" : "[]";
  return brackets[0] + Join(members, ", ") + brackets[1];
}

}  // namespace

TrinoType MapTrinoType(const Json& column, const std::string& value) {
  TrinoType type = MapSignature(column.at("typeSignature"), value, 0);
  type.column.name = column.at("name");
  type.column.source_type = column.at("type");
  return type;
}

std::string TrinoText(const TrinoType& type, const Json& value) {
  if (!type.children.empty()) return TrinoNestedText(type, value);
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (type.name == "interval_day_to_second") return text + " milliseconds";
  if (type.name == "interval_year_to_month") {
    const size_t dash = text.rfind('-');
    return fmt::format("{} years {}{} months", text.substr(0, dash), text[0] == '-' ? "-" : "",
                       text.substr(dash + 1));
  }
  if (type.name != "date" && !type.name.starts_with("timestamp")) return text;
  if (text.starts_with('+')) text.erase(0, 1);  // Before a year of five digits.
  return text.ends_with(" UTC") ? text.substr(0, text.size() - 4) + "+00" : text;
}

void CheckTrinoWritable(const SourceColumn& column, const std::string& from) {
  // An array's items come as JSON, which not all survive.
  const std::string item = ReplaceAll(ReplaceAll(column.source_type, "array(", ""), ")", "");
  const bool is_plain =
      IsOneOf(item, "boolean tinyint smallint integer bigint real double varchar");
  const bool is_simple = lang::ParseType(column.type).children.empty() && column.type != "INTERVAL";
  // A cast would drop an offset in the text.
  if (is_plain || (is_simple && !(column.fit && from == "VARCHAR"))) return;
  throw JobError(fmt::format("column '{}' has the type {}, to which Weir does not write a {}",
                             column.name, column.source_type, from),
                 "leave the column out, or write to a table of simpler types");
}

std::string TrinoConstant(const SourceColumn& column, const std::string& text) {
  const std::string& type = column.source_type;
  const auto quoted = [](const std::string& value) {
    return sql::QuoteText(sql::Dialect::kTrino, value);
  };
  if (type == "varbinary")
    return sql::Constant(sql::Dialect::kTrino, sql::ConstantKind::kBytes, text);
  if (type.starts_with("varchar(") || type.starts_with("char(")) {
    // The server would cut trailing spaces.
    if (CountCharacters(text) <= std::stoul(type.substr(type.find('(') + 1))) return quoted(text);
    throw JobError(fmt::format("column '{}' ({}) cannot hold the value '{}' unchanged", column.name,
                               type, Head(text, 80)),
                   "shorten it before the export, or widen the column");
  }
  std::string value = quoted(column.type == "TIMESTAMPTZ" ? text + " UTC" : text);
  if (type == "varchar") return value;
  if (type == "json" || type.starts_with("array")) value = "json_parse(" + value + ")";
  if (type == "real" || type == "double") {
    value = text.ends_with("nan") ? "'NaN'" : ReplaceAll(value, "inf", "Infinity");
  }
  return fmt::format("CAST({} AS {})", value, type);
}

}  // namespace weir::worker
