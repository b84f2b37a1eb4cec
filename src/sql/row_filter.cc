#include "sql/row_filter.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "sql/tree_fields.h"

namespace weir::sql {
namespace {

struct ComparisonName {
  std::string_view type;
  const char* sign;
  const char* mirrored;
};

constexpr std::array<ComparisonName, 6> kComparisonNames = {{
    {"COMPARE_EQUAL", "=", "="},
    {"COMPARE_NOTEQUAL", "<>", "<>"},
    {"COMPARE_LESSTHAN", "<", ">"},
    {"COMPARE_LESSTHANOREQUALTO", "<=", ">="},
    {"COMPARE_GREATERTHAN", ">", "<"},
    {"COMPARE_GREATERTHANOREQUALTO", ">=", "<="},
}};

RowFilter Combined(RowFilter::Kind kind, RowFilter a, RowFilter b) {
  if (a.kind != kind) a = {.kind = kind, .parts = {a}};
  a.parts.push_back(std::move(b));
  return a;
}

// The names in any USING of a FROM. Unqualified, such a name means that join's column, even if
// another table has it too.
struct SharedNames {
  std::vector<std::string> names;
  bool may_be_any = false;

  void AddThoseOf(const Json& table) {
    if (Text(table, "type") != "JOIN") return;
    may_be_any |= Text(table, "ref_type") == "NATURAL";
    for (const Json& name : Field(table, "using_columns"))
      names.push_back(Lower(name.get<std::string>()));
    AddThoseOf(table["left"]);
    AddThoseOf(table["right"]);
  }
};

// The conditions of one WHERE on one table.
class FilterReader {
 public:
  FilterReader(std::string table, const SharedNames& shared)
      : table_(std::move(table)), shared_(shared) {}

  RowFilter Read(const Json& condition) const {
    const std::string_view type = Text(condition, "type");
    const Json& children = Field(condition, "children");
    if (IsOneOf(type, "CONJUNCTION_AND CONJUNCTION_OR")) {
      RowFilter filter = Read(children[0]);
      for (size_t i = 1; i < children.size(); ++i)
        filter =
            (type == "CONJUNCTION_AND" ? BothOf : EitherOf)(std::move(filter), Read(children[i]));
      return filter;
    }
    if (type == "COMPARE_IN") return List(children, "=", EitherOf);
    if (type == "OPERATOR_NOT" && Text(children[0], "type") == "COMPARE_IN")
      return List(children[0]["children"], "<>", BothOf);
    if (type == "OPERATOR_NOT") return On(children[0], {kComparison, "", "=", "BOOLEAN", "false"});
    if (type == "COLUMN_REF") return On(condition, {kComparison, "", "=", "BOOLEAN", "true"});
    if (type == "OPERATOR_IS_NULL") return On(children[0], {RowFilter::Kind::kIsNull});
    if (type == "OPERATOR_IS_NOT_NULL") return On(children[0], {RowFilter::Kind::kIsNotNull});
    if (type == "COMPARE_BETWEEN") return Between(condition);
    const auto name = std::ranges::find(kComparisonNames, type, &ComparisonName::type);
    if (name == kComparisonNames.end()) return {};
    return BothOf(Compare(condition["left"], name->sign, condition["right"]),
                  Compare(condition["right"], name->mirrored, condition["left"]));
  }

 private:
  static constexpr RowFilter::Kind kComparison = RowFilter::Kind::kComparison;

  RowFilter On(const Json& column, RowFilter filter) const {
    const Json& names = Field(column, "column_names");
    if (names.empty() || names.size() > 2) return {};
    filter.column = Lower(names.back().get<std::string>());
    const bool is_its = names.size() == 2
                            ? SameWord(names[0].get<std::string>(), table_)
                            : !shared_.may_be_any && !Contains(shared_.names, filter.column);
    return is_its ? filter : RowFilter();
  }

  RowFilter Compare(const Json& column, const char* sign, const Json& value) const {
    const bool is_cast = Text(value, "class") == "CAST";
    const Json& literal = Field(is_cast ? value["child"] : value, "literal");
    const std::string type = is_cast ? Upper(Text(Field(value, "type_expr"), "type_name"))
                                     : std::string(Text(literal, "kind"));
    const bool is_known = is_cast ? IsOneOf(type, "DATE TIMESTAMP TIMESTAMPTZ") &&
                                        Text(literal, "kind") == "STRING" &&
                                        !value["type_expr"].contains("children")
                                  : IsOneOf(type, "INTEGER NUMERIC BOOLEAN STRING");
    if (!is_known) return {};
    return On(column, {kComparison, "", sign, type, std::string(Text(literal, "text"))});
  }

  // All the values of IN and BETWEEN get one type, so each must be a constant of the same kind.
  static bool AreAlike(const RowFilter& a, const RowFilter& b) {
    return a.Filters() && a.type == b.type &&
           (a.type == "STRING" ||
            (a.constant + b.constant).find_first_of("eE") == std::string::npos);
  }

  RowFilter List(const Json& items, const char* sign,
                 RowFilter (*join)(RowFilter, RowFilter)) const {
    constexpr size_t kMostValues = 200;
    if (items.size() < 2 || items.size() > kMostValues + 1) return {};
    const RowFilter first = Compare(items[0], sign, items[1]);
    RowFilter filter = first;
    for (size_t i = 2; i < items.size(); ++i) {
      RowFilter next = Compare(items[0], sign, items[i]);
      if (!AreAlike(first, next)) return {};
      filter = join(std::move(filter), std::move(next));
    }
    return filter;
  }

  RowFilter Between(const Json& condition) const {
    RowFilter lower = Compare(condition["input"], ">=", condition["lower"]);
    RowFilter upper = Compare(condition["input"], "<=", condition["upper"]);
    return AreAlike(lower, upper) ? BothOf(std::move(lower), std::move(upper)) : RowFilter();
  }

  std::string table_;
  const SharedNames& shared_;
};

// Only a table that gets no NULLs from a join loses just the rows that WHERE would take.
void AddFilters(const Json& table, const Json& where, const SharedNames& shared,
                std::map<const Json*, RowFilter>& filters) {
  if (table.contains("sample") || table.contains("column_name_alias")) return;
  const std::string_view type = Text(table, "type");
  if (type == "BASE_TABLE") {
    const std::string name(Text(table, table.contains("alias") ? "alias" : "table_name"));
    filters[&table] = FilterReader(name, shared).Read(where);
  }
  if (type != "JOIN" || table.contains("alias") ||
      !IsOneOf(Text(table, "ref_type"), "REGULAR CROSS"))
    return;
  const std::string_view join = Text(table, "join_type");
  if (IsOneOf(join, "INNER LEFT SEMI ANTI")) AddFilters(table["left"], where, shared, filters);
  if (IsOneOf(join, "INNER RIGHT")) AddFilters(table["right"], where, shared, filters);
}

}  // namespace

std::string RowFilter::Text() const {
  std::string text = fmt::format("({} {}:{} {} {} {}:{}", static_cast<int>(kind), column.size(),
                                 column, comparison, type, constant.size(), constant);
  for (const RowFilter& part : parts) text += part.Text();
  return text + ")";
}

RowFilter BothOf(RowFilter a, RowFilter b) {
  if (!a.Filters() || !b.Filters()) return a.Filters() ? a : b;
  return Combined(RowFilter::Kind::kAnd, std::move(a), std::move(b));
}

RowFilter EitherOf(RowFilter a, RowFilter b) {
  if (!a.Filters() || !b.Filters()) return {};
  return Combined(RowFilter::Kind::kOr, std::move(a), std::move(b));
}

RowFilter OnlyOn(const std::vector<std::string>& columns, RowFilter filter) {
  if (filter.parts.empty()) return Contains(columns, filter.column) ? filter : RowFilter();
  RowFilter kept = OnlyOn(columns, filter.parts[0]);
  for (size_t i = 1; i < filter.parts.size(); ++i) {
    kept = (filter.kind == RowFilter::Kind::kAnd ? BothOf : EitherOf)(
        std::move(kept), OnlyOn(columns, filter.parts[i]));
  }
  return kept;
}

std::map<const Json*, RowFilter> FiltersOfTables(const Json& select) {
  std::map<const Json*, RowFilter> filters;
  if (!select.contains("where_clause") || select.contains("sample")) return filters;
  SharedNames shared;
  shared.AddThoseOf(Field(select, "from_table"));
  AddFilters(Field(select, "from_table"), select["where_clause"], shared, filters);
  return filters;
}

}  // namespace weir::sql
