#include "worker/drivers/bigquery/bigquery_types.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <charconv>
#include <chrono>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/drivers/decimal_shape.h"
#include "worker/drivers/driver.h"
#include "worker/drivers/mapping.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kLegacyNames = "integer=INT64;float=FLOAT64;boolean=BOOL;record=STRUCT";
constexpr std::string_view kBigQueryToDuckDb =
    "bool=BOOLEAN;int64=BIGINT;float64=DOUBLE;bytes=BLOB;date=DATE;time=TIME;datetime=TIMESTAMP;"
    "timestamp=TIMESTAMPTZ;interval=INTERVAL;json=JSON";

// The interface sends its 64-bit integers as strings.
int NumberAt(const Json& field, const char* key, int otherwise) {
  if (!field.contains(key)) return otherwise;
  return field[key].is_string() ? std::stoi(field[key].get<std::string>()) : field[key].get<int>();
}

void MapNumeric(BigQueryType& type, const Json& field) {
  if (const int precision = NumberAt(field, "precision", 0); precision > 0) {
    const int scale = NumberAt(field, "scale", 0);
    AsDecimal(type.column, precision, scale);
    type.column.source_type += fmt::format("({},{})", precision, scale);
  } else if (type.name == "NUMERIC") {
    AsDecimal(type.column, 38, 9);
  } else {
    AsDecimal(type.column, 0, 0);
    type.column.scale = 38;
  }
}

BigQueryType MapField(const Json& field, bool is_member);

void MapMembers(BigQueryType& type, const Json& fields) {
  std::vector<std::string> members;
  std::vector<std::string> sources;
  for (const Json& field : fields) {
    const SourceColumn& member = type.children.emplace_back(MapField(field, true)).column;
    members.push_back(lang::QuoteName(member.name) + " " + member.type);
    sources.push_back(member.name + " " + member.source_type);
  }
  type.column.type = "STRUCT(" + Join(members, ", ") + ")";
  type.column.source_type +=
      "<" + (type.name == "RANGE" ? type.children.at(0).name : Join(sources, ", ")) + ">";
}

BigQueryType MapField(const Json& field, bool is_member) {
  const std::string name = field.at("name");
  if (field.value("mode", "") == "REPEATED") {
    Json one = field;
    one.erase("mode");
    const BigQueryType item = MapField(one, true);
    return {
        "ARRAY", {name, "ARRAY<" + item.column.source_type + ">", item.column.type + "[]"}, {item}};
  }
  BigQueryType type{field.at("type")};
  if (std::string now = LookUpType(kLegacyNames, {.name = type.name}); !now.empty())
    type.name = now;
  SourceColumn& column = type.column = {name, type.name};
  if (std::string known = LookUpType(kBigQueryToDuckDb, {.name = type.name}); !known.empty())
    column.type = known;
  if (NumberAt(field, "timestampPrecision", 6) > 6) {
    throw JobError(fmt::format("column '{}' is finer than microseconds", name),
                   "cast it to STRING in a query");
  }
  if (IsOneOf(type.name, "NUMERIC BIGNUMERIC")) MapNumeric(type, field);
  if (IsOneOf(type.name, "TIME DATETIME TIMESTAMP")) AsTime(column, column.type, 6);
  if (type.name == "BYTES" && !is_member) column.convert = "from_base64({})";
  if (type.name == "STRUCT") MapMembers(type, field.at("fields"));
  if (type.name == "RANGE") {
    const Json& bound = field.at("rangeElementType").at("type");
    MapMembers(type, Json::array({{{"name", "start"}, {"type", bound}},
                                  {{"name", "end"}, {"type", bound}}}));
  }
  // Only a whole column is fitted.
  if (is_member && (column.fit || type.name == "JSON")) column = {name, column.source_type};
  return type;
}

int64_t Integer(const std::string& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw JobError(fmt::format("the server sent '{}' in place of an integer", Head(text, 40)));
  }
  return number;
}

std::string InstantText(const std::string& microseconds) {
  using std::chrono::days;
  const std::chrono::microseconds since(Integer(microseconds));
  const days day = std::chrono::floor<days>(since);
  const std::chrono::year_month_day date{std::chrono::sys_days(day)};
  const std::chrono::hh_mm_ss time(since - day);
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:06}+00", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time.hours().count(), time.minutes().count(), time.seconds().count(),
                     time.subseconds().count());
}

// [-]Y-M [-]D [-]H:M:S[.F]
std::string IntervalText(const std::string& text) {
  const std::vector<std::string> parts = Split(text, ' ');
  const auto sign = [&](size_t part) { return parts.at(part).starts_with('-') ? "-" : ""; };
  const auto fields = [&](size_t part, char separator) {
    return Split(parts.at(part).substr(parts.at(part).starts_with('-') ? 1 : 0), separator);
  };
  const std::vector<std::string> months = fields(0, '-');
  const std::vector<std::string> time = fields(2, ':');
  const std::vector<std::string> second = Split(time.at(2), '.');
  std::string fraction = second.size() > 1 ? second[1] : "";
  if (fraction.find_first_not_of('0', 6) != std::string::npos) {
    throw JobError(fmt::format("the interval {} is finer than microseconds", text),
                   "cast it to STRING in a query");
  }
  fraction.resize(6, '0');
  const int64_t seconds = (Integer(time[0]) * 60 + Integer(time[1])) * 60 + Integer(second.at(0));
  return fmt::format("{}{} months {} days {}{} microseconds", sign(0),
                     Integer(months.at(0)) * 12 + Integer(months.at(1)), Integer(parts[1]), sign(2),
                     seconds * 1'000'000 + Integer(fraction));
}

std::string BlobText(const std::string& base64) {
  const std::vector<unsigned char> encoded(base64.begin(), base64.end());
  std::vector<unsigned char> bytes(encoded.size());
  const int size = EVP_DecodeBlock(bytes.data(), encoded.data(), static_cast<int>(encoded.size()));
  const ptrdiff_t padding = std::ranges::count(base64, '=');
  if (size < padding) throw JobError("the server sent bytes that are not base64");
  bytes.resize(static_cast<size_t>(size - padding));
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("\\x{:02X}", byte);
  return text;
}

std::string BigQueryMember(const BigQueryType& type, const Json& value) {
  if (value.is_null()) return "NULL";
  std::string text = type.name == "BYTES" ? BlobText(value) : BigQueryText(type, value);
  if (!type.children.empty()) return text;
  return QuoteMember(text);
}

std::string BigQueryNestedText(const BigQueryType& type, const Json& value) {
  std::vector<std::string> members;
  if (type.name == "ARRAY") {
    for (const Json& item : value)
      members.push_back(BigQueryMember(type.children[0], item.at("v")));
    return "[" + Join(members, ", ") + "]";
  }
  if (type.name == "RANGE") {  // [START, END)
    const std::string text = value;
    for (const std::string& part : Split(text.substr(1, text.size() - 2), ',')) {
      const std::string bound(Trim(part));
      members.push_back(IsOneOf(bound, "UNBOUNDED NULL") ? "NULL"
                                                         : BigQueryMember(type.children[0], bound));
    }
  } else {
    for (const BigQueryType& child : type.children)
      members.push_back(BigQueryMember(child, value.at("f").at(members.size()).at("v")));
  }
  return "(" + Join(members, ", ") + ")";
}

std::string BareTypeOf(const SourceColumn& column) {
  return column.source_type.substr(0, column.source_type.find_first_of("(<"));
}

}  // namespace

std::vector<BigQueryType> MapBigQuerySchema(const Json& schema) {
  std::vector<BigQueryType> types;
  for (const Json& field : schema.at("fields")) types.push_back(MapField(field, false));
  return types;
}

std::string BigQueryText(const BigQueryType& type, const Json& value) {
  if (!type.children.empty()) return BigQueryNestedText(type, value);
  if (type.name == "TIMESTAMP") return InstantText(value);
  return type.name == "INTERVAL" ? IntervalText(value) : value.get<std::string>();
}

std::string FromBigQueryString(const SourceColumn& column, const std::string& text) {
  const std::string type = BareTypeOf(column);
  if (type == "BYTES") return "FROM_HEX(" + text + ")";
  // It fails for a number that it would round.
  if (type == "JSON") return "PARSE_JSON(" + text + ")";
  if (IsOneOf(type, "STRING BOOL INT64 FLOAT64 NUMERIC BIGNUMERIC DATE TIME DATETIME TIMESTAMP")) {
    return fmt::format("CAST({} AS {})", text, type);
  }
  throw JobError(fmt::format("column '{}' has the type {}, to which Weir does not write",
                             column.name, column.source_type),
                 "leave the column out, or write to a table of simpler types");
}

std::string ToBigQueryString(const SourceColumn& column, const std::string& text) {
  if (column.type == "DOUBLE" && text == "-nan") return "nan";
  if (column.type == "TIMESTAMPTZ") return text + "+00";
  if (!column.fit) return text;
  DecimalShape shape;
  shape.Add(text);
  if (shape.needed_scale <= column.scale) return text;
  throw JobError(fmt::format("column '{}' ({}) cannot hold the value '{}' unchanged", column.name,
                             column.source_type, Head(text, 80)),
                 "round it before the export");
}

}  // namespace weir::worker
