#include "worker/drivers/clickhouse/clickhouse_types.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <array>
#include <ctime>
#include <nlohmann/json.hpp>

#include "base/hex.h"
#include "base/text.h"
#include "lang/literal.h"
#include "sql/dialect.h"
#include "worker/drivers/decimal_shape.h"
#include "worker/drivers/mapping.h"

namespace weir::worker {
namespace {

using Kind = ClickHouseType::Kind;

// A String holds any bytes.
class StringFit : public TypeFit {
 public:
  void See(std::string_view text) override {
    is_text_ = is_text_ && utf8::is_valid(text.begin(), text.end());
  }

  Choice Choose(const std::string& before) const override {
    if (before == "BLOB") return {before};
    if (is_text_) return {"VARCHAR", "decode({})"};
    return {.type = "BLOB", .warning = "is BLOB, since some of its values are not UTF-8 text"};
  }

 private:
  bool is_text_ = true;
};

struct ClickHouseMapping {
  std::string_view name;
  const char* type;
  Kind kind = Kind::kString;
  duckdb_type layout = DUCKDB_TYPE_INVALID;
};

constexpr auto kClickHouseMappings = std::to_array<ClickHouseMapping>({
    {"Bool", "BOOLEAN", Kind::kFixed, DUCKDB_TYPE_BOOLEAN},
    {"Int8", "TINYINT", Kind::kFixed, DUCKDB_TYPE_TINYINT},
    {"Int16", "SMALLINT", Kind::kFixed, DUCKDB_TYPE_SMALLINT},
    {"Int32", "INTEGER", Kind::kFixed, DUCKDB_TYPE_INTEGER},
    {"Int64", "BIGINT", Kind::kFixed, DUCKDB_TYPE_BIGINT},
    {"UInt8", "UTINYINT", Kind::kFixed, DUCKDB_TYPE_UTINYINT},
    {"UInt16", "USMALLINT", Kind::kFixed, DUCKDB_TYPE_USMALLINT},
    {"UInt32", "UINTEGER", Kind::kFixed, DUCKDB_TYPE_UINTEGER},
    {"UInt64", "UBIGINT", Kind::kFixed, DUCKDB_TYPE_UBIGINT},
    {"Float32", "FLOAT", Kind::kFixed, DUCKDB_TYPE_FLOAT},
    {"BFloat16", "FLOAT", Kind::kFixed, DUCKDB_TYPE_FLOAT},
    {"Float64", "DOUBLE", Kind::kFixed, DUCKDB_TYPE_DOUBLE},
    {"Date", "DATE", Kind::kDate, DUCKDB_TYPE_USMALLINT},
    {"Date32", "DATE", Kind::kDate, DUCKDB_TYPE_INTEGER},
    {"DateTime", "TIMESTAMPTZ", Kind::kInstant, DUCKDB_TYPE_UINTEGER},
    {"DateTime64", "TIMESTAMPTZ", Kind::kInstant, DUCKDB_TYPE_BIGINT},
    {"Int128", "HUGEINT"},
    {"UInt128", "UHUGEINT"},
    {"UUID", "UUID"},
    {"Time", "INTERVAL"},
    {"Time64", "INTERVAL"},
    {"JSON", "JSON"},
});

// The first of `wanted` outside quotes and brackets, or the end.
size_t FindOutside(std::string_view text, std::string_view wanted) {
  char quote = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      i += c == '\\' ? 1 : 0;
      if (c == quote) quote = 0;
    } else if (depth == 0 && Contains(wanted, c)) {
      return i;
    } else if (c == '\'' || c == '`') {
      quote = c;
    } else {
      depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    }
  }
  return text.size();
}

std::vector<std::string> ArgumentsOf(std::string_view type) {
  std::vector<std::string> arguments;
  for (size_t end = type.find('('); end < type.size() && type[end] != ')';) {
    type.remove_prefix(end + 1);
    end = FindOutside(type, ",)");
    if (end > 0) arguments.emplace_back(Trim(type.substr(0, end)));
  }
  return arguments;
}

std::string Unquoted(std::string_view name) {
  if (!name.starts_with('`')) return std::string(name);
  std::string plain;
  for (size_t i = 1; i + 1 < name.size(); ++i) plain += name[name[i] == '\\' ? ++i : i];
  return plain;
}

void MapClickHouseNested(ClickHouseType& type, const std::vector<std::string>& arguments) {
  type.kind = type.name == "Array" ? Kind::kArray : type.name == "Map" ? Kind::kMap : Kind::kTuple;
  std::vector<std::string> sent;
  std::vector<std::string> members;
  for (const std::string& argument : arguments) {
    const size_t space = FindOutside(argument, " ");
    const bool is_named = space < argument.size();
    ClickHouseType child = ParseClickHouseType(argument.substr(is_named ? space + 1 : 0));
    SourceColumn& member = child.column;
    member.name = is_named ? Unquoted(argument.substr(0, space)) : std::to_string(sent.size() + 1);
    if (member.fit) member.type = "VARCHAR";  // Only a whole column is fitted.
    members.push_back((type.kind == Kind::kTuple ? lang::QuoteName(member.name) + " " : "") +
                      member.type);
    sent.push_back(child.sent);
    type.needs_cast |= child.needs_cast;
    type.children.push_back(std::move(child));
  }
  type.sent = fmt::format("{}({})", type.name, Join(sent, ", "));
  type.column.type =
      type.kind == Kind::kArray
          ? members[0] + "[]"
          : fmt::format("{}({})", type.kind == Kind::kMap ? "MAP" : "STRUCT", Join(members, ", "));
}

void MapSimple(ClickHouseType& type, const std::vector<std::string>& arguments) {
  SourceColumn& column = type.column;
  const auto* mapping = std::ranges::find(kClickHouseMappings, type.name, &ClickHouseMapping::name);
  if (mapping != kClickHouseMappings.end()) {
    column.type = mapping->type;
    type.kind = mapping->kind;
    type.layout = mapping->layout;
  }
  const auto number = [&](size_t at) { return std::stoi(arguments.at(at)); };
  if (type.kind == Kind::kFixed) {
    column.wire = type.layout;
    type.sent = type.name == "BFloat16" ? "Float32" : type.name;
  } else if (type.kind == Kind::kDate) {
    column.wire = DUCKDB_TYPE_DATE;
    type.sent = type.name;
  } else if (type.kind == Kind::kInstant) {
    AsTime(column, column.type, type.name == "DateTime" ? 0 : number(0));
    if (!column.fit) column.wire = DUCKDB_TYPE_TIMESTAMP_TZ;
    type.sent = type.name == "DateTime" ? type.name : fmt::format("DateTime64({})", column.scale);
  } else if (IsOneOf(type.name, "String FixedString")) {
    column.wire = DUCKDB_TYPE_BLOB;
    column.fit = std::make_shared<StringFit>();
    type.size = arguments.empty() ? 0 : number(0);
    type.sent = arguments.empty() ? type.name : fmt::format("FixedString({})", type.size);
  } else {
    type.sent = "String";
  }
  type.needs_cast = !type.sent.starts_with(type.name);
  if (IsOneOf(type.name, "Decimal Int256 UInt256")) {
    type.size = arguments.empty() ? 76 : number(0);
    AsDecimal(column, static_cast<int>(type.size), arguments.empty() ? 0 : number(1));
  } else if (IsOneOf(type.name, "Time Time64")) {
    column.scale = arguments.empty() ? 0 : number(0);
    if (column.scale > 6) column.type = "VARCHAR";
  }
}

// Calls `take` with the next value, in its own C++ type.
template <class Taker>
auto WithFixed(duckdb_type layout, ClickHouseReply& reply, const Taker& take) {
  switch (layout) {
    case DUCKDB_TYPE_BOOLEAN:
      return take(reply.Fixed<uint8_t>() != 0);
    case DUCKDB_TYPE_TINYINT:
      return take(reply.Fixed<int8_t>());
    case DUCKDB_TYPE_SMALLINT:
      return take(reply.Fixed<int16_t>());
    case DUCKDB_TYPE_INTEGER:
      return take(reply.Fixed<int32_t>());
    case DUCKDB_TYPE_BIGINT:
      return take(reply.Fixed<int64_t>());
    case DUCKDB_TYPE_UTINYINT:
      return take(reply.Fixed<uint8_t>());
    case DUCKDB_TYPE_USMALLINT:
      return take(reply.Fixed<uint16_t>());
    case DUCKDB_TYPE_UINTEGER:
      return take(reply.Fixed<uint32_t>());
    case DUCKDB_TYPE_UBIGINT:
      return take(reply.Fixed<uint64_t>());
    case DUCKDB_TYPE_FLOAT:
      return take(reply.Fixed<float>());
    default:
      return take(reply.Fixed<double>());
  }
}

int64_t Ticks(const ClickHouseType& type, ClickHouseReply& reply) {
  return WithFixed(type.layout, reply, [](auto ticks) { return static_cast<int64_t>(ticks); });
}

int64_t PowerOfTen(int exponent) {
  return exponent > 0 ? 10 * PowerOfTen(exponent - 1) : 1;
}

[[noreturn]] void RefuseFarTime() {
  throw JobError("the result holds a time that is beyond DuckDB's years");
}

std::string TimeText(const ClickHouseType& type, int64_t ticks) {
  const int64_t per_second = PowerOfTen(type.column.scale);
  const int64_t fraction = (ticks % per_second + per_second) % per_second;
  const time_t seconds = type.kind == Kind::kDate
                             ? ticks * 86'400
                             : ticks / per_second - (ticks % per_second < 0 ? 1 : 0);
  std::tm time{};
  if (gmtime_r(&seconds, &time) == nullptr) RefuseFarTime();
  std::string day =
      fmt::format("{:04}-{:02}-{:02}", time.tm_year + 1900L, time.tm_mon + 1, time.tm_mday);
  if (type.kind == Kind::kDate) return day;
  return fmt::format("{} {:02}:{:02}:{:02}.{:0{}}+00", day, time.tm_hour, time.tm_min, time.tm_sec,
                     fraction, std::max(type.column.scale, 1));
}

bool IsNull(const ClickHouseType& type, ClickHouseReply& reply) {
  return type.nullable && reply.Fixed<uint8_t>() != 0;
}

std::string_view TakeString(const ClickHouseType& type, ClickHouseReply& reply) {
  return type.name == "FixedString" ? reply.Bytes(type.size) : reply.String();
}

std::string Text(const ClickHouseType& type, ClickHouseReply& reply);

std::string ClickHouseMember(const ClickHouseType& type, ClickHouseReply& reply) {
  if (IsNull(type, reply)) return "NULL";
  if (!type.children.empty()) return Text(type, reply);
  return QuoteMember(Text(type, reply));
}

// The text that DuckDB casts to the column's type.
std::string Text(const ClickHouseType& type, ClickHouseReply& reply) {
  std::vector<std::string> members;
  switch (type.kind) {
    case Kind::kFixed:
      return WithFixed(type.layout, reply, [](auto value) { return fmt::format("{}", value); });
    case Kind::kDate:
    case Kind::kInstant:
      return TimeText(type, Ticks(type, reply));
    case Kind::kString:
      return std::string(TakeString(type, reply));
    case Kind::kTuple:
      for (const ClickHouseType& child : type.children)
        members.push_back(ClickHouseMember(child, reply));
      return "(" + Join(members, ", ") + ")";
    default:
      for (uint64_t left = reply.Count(); left > 0; --left) {
        members.push_back(ClickHouseMember(type.children[0], reply));
        if (type.kind == Kind::kMap)
          members.back() += "=" + ClickHouseMember(type.children[1], reply);
      }
      return type.kind == Kind::kMap ? "{" + Join(members, ", ") + "}"
                                     : "[" + Join(members, ", ") + "]";
  }
}

bool HoldsTime(const ClickHouseType& type, const std::string& text) {
  const auto is_within = [&](const char* first, const char* past_last) {
    return text.find('-') == 4 && !Contains(text, '(') && text >= first && text < past_last;
  };
  if (type.name == "Date") return is_within("1970", "2149-06-07");
  if (type.name == "DateTime") return is_within("1970", "2106-02-07 06:28:16");
  return is_within("1900", type.column.scale == 9 ? "2262-04-11 23:47:16" : "2300");
}

bool Holds(const ClickHouseType& type, const std::string& text) {
  if (type.kind == Kind::kDate || type.kind == Kind::kInstant) return HoldsTime(type, text);
  if (type.name == "FixedString") return text.size() == type.size;
  if (IsOneOf(type.name, "Time Time64")) return text.find(':') <= (text[0] == '-' ? 4 : 3);
  if (type.size == 0) return true;
  if (text.find_first_not_of("-.0123456789") != std::string::npos) return false;
  DecimalShape shape;
  shape.Add(text);
  return shape.Fits(static_cast<int>(type.size), type.column.scale);
}

void AppendCount(uint64_t count, std::string& bytes) {
  for (; count >= 0x80; count >>= 7U) bytes += static_cast<char>(count | 0x80U);
  bytes += static_cast<char>(count);
}

bool Append(const ClickHouseType& type, const std::optional<std::string>& value,
            std::string& bytes) {
  if (type.nullable) bytes += static_cast<char>(!value);
  if (!value) return type.nullable;
  if (type.kind != Kind::kArray) {
    AppendCount(value->size(), bytes);
    bytes += *value;
    return Holds(type, *value);
  }
  const auto items = nlohmann::json::parse(*value, nullptr, false);
  AppendCount(items.size(), bytes);
  return items.is_array() && std::ranges::all_of(items, [&](const nlohmann::json& item) {
           if (item.is_null()) return Append(type.children[0], std::nullopt, bytes);
           return Append(type.children[0], item.is_string() ? item.get<std::string>() : item.dump(),
                         bytes);
         });
}

// Whether every value arrives as it is. An array's items come as JSON, which not all survive.
bool IsWritable(const ClickHouseType& type, bool is_item) {
  if (type.kind == Kind::kArray) return IsWritable(type.children[0], true);
  if (type.kind == Kind::kFixed) return !type.needs_cast;
  return IsOneOf(type.name, "String FixedString UUID Enum8 Enum16 IPv4 IPv6 Date Date32") ||
         (!is_item && IsOneOf(type.name,
                              "Decimal Int128 UInt128 Int256 UInt256 DateTime DateTime64 Time "
                              "Time64"));
}

}  // namespace

ClickHouseType ParseClickHouseType(std::string_view text) {
  ClickHouseType type{.name = std::string(text.substr(0, text.find('(')))};
  const std::vector<std::string> arguments = ArgumentsOf(text);
  const bool adds_null = IsOneOf(type.name, "Nullable Dynamic Variant");
  if (IsOneOf(type.name, "Nullable LowCardinality SimpleAggregateFunction")) {
    type = ParseClickHouseType(arguments.at(arguments.size() - 1));
  } else if (IsOneOf(type.name, "Array Map Tuple") && !arguments.empty()) {
    MapClickHouseNested(type, arguments);
  } else {
    MapSimple(type, arguments);
  }
  if (adds_null) type.sent = "Nullable(" + type.sent + ")";
  type.nullable |= adds_null;
  // A nested type may come indented, over several lines.
  type.column.source_type.clear();
  for (const std::string& line : Split(text, '\n')) {
    type.column.source_type += std::string(Trim(line)) + (line.ends_with(',') ? " " : "");
  }
  return type;
}

void TakeClickHouseValue(const ClickHouseType& type, ClickHouseReply& reply, RowSink& sink) {
  if (IsNull(type, reply)) return sink.Null();
  if (type.kind == Kind::kFixed) {
    return WithFixed(type.layout, reply, [&](auto value) { sink.Fixed(value); });
  }
  if (type.kind == Kind::kString) return sink.Text(TakeString(type, reply));
  if (type.kind == Kind::kDate) return sink.Fixed(static_cast<int32_t>(Ticks(type, reply)));
  if (type.column.wire != DUCKDB_TYPE_TIMESTAMP_TZ) return sink.Text(Text(type, reply));
  constexpr int64_t kFarthestMicroseconds = 9'000'000'000'000'000'000;
  const int64_t ticks = Ticks(type, reply);
  const int64_t factor = PowerOfTen(6 - type.column.scale);
  if (ticks > kFarthestMicroseconds / factor || ticks < -kFarthestMicroseconds / factor) {
    RefuseFarTime();
  }
  sink.Fixed(ticks * factor);
}

std::string ClickHouseInput(const ClickHouseType& type) {
  if (type.kind == Kind::kArray) return "Array(" + ClickHouseInput(type.children[0]) + ")";
  return type.nullable ? "Nullable(String)" : "String";
}

std::string ClickHouseCast(const ClickHouseType& type, const std::string& input) {
  if (!IsWritable(type, false)) {
    throw JobError(fmt::format("column '{}' has the type {}, which Weir does not write",
                               type.column.name, type.column.source_type),
                   "leave the column out, or write to a table of simpler types");
  }
  if (type.kind == Kind::kArray) {
    return fmt::format("arrayMap({0}_ -> {1}, {0})", input,
                       ClickHouseCast(type.children[0], input + "_"));
  }
  const std::string value =
      type.kind == Kind::kInstant
          ? fmt::format("toDateTime64OrNull({}, {}, 'UTC')", input, type.column.scale)
          : input;
  const std::string cast = fmt::format(
      "CAST({}, {})", value, sql::QuoteText(sql::Dialect::kClickHouse, type.column.source_type));
  // A cast to a Nullable type gives NULL for text that it cannot read.
  const std::string complaint = "a value is not of the type " + type.column.source_type;
  return fmt::format("if(throwIf(isNull({0}) AND isNotNull({1}), {2}), {0}, {0})", cast, input,
                     sql::QuoteText(sql::Dialect::kClickHouse, complaint));
}

void AppendClickHouseValue(const ClickHouseType& type, const std::optional<std::string>& value,
                           bool is_hexadecimal, std::string& bytes) {
  if (value && is_hexadecimal ? Append(type, FromHex(*value), bytes) : Append(type, value, bytes)) {
    return;
  }
  throw JobError(fmt::format("column '{}' ({}) cannot hold {} unchanged", type.column.name,
                             type.column.source_type,
                             value ? fmt::format("the value '{}'", Head(*value, 80)) : "NULL"),
                 "change it before the export, or widen the column");
}

}  // namespace weir::worker
