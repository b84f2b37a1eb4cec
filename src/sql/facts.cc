#include "sql/facts.h"

#include <utility>

#include "base/text.h"
#include "sql/column_use.h"
#include "sql/functions.h"
#include "sql/tree_fields.h"

namespace weir::sql {
namespace {

bool IsNamedArgument(const Json& argument) {
  const Json& expression = Field(argument, "expression");
  return !Text(argument, "name").empty() ||
         (Text(expression, "type") == "COMPARE_EQUAL" &&
          Text(Field(expression, "left"), "class") == "COLUMN_REF");
}

// Visits every object of the tree, whatever field holds it, so that a field that a later DuckDB
// adds cannot hide a table or a statement.
class TreeWalker {
 public:
  explicit TreeWalker(Facts& facts) : facts_(facts) {}

  void Visit(const Json& node) {
    if (node.is_array()) {
      for (const Json& item : node) Visit(item);
    }
    if (!node.is_object()) return;
    const size_t outer_offset = offset_;
    offset_ = OffsetOf(node);
    const std::string_view type = Text(node, "type");
    if (node.contains("class")) {
      VisitExpression(node);
    } else if (type.ends_with("_NODE")) {
      VisitQuery(node, type);
    } else {
      VisitFields(node);
    }
    offset_ = outer_offset;
  }

  bool saw_subquery() const { return saw_subquery_; }

 private:
  struct CommonTable {
    std::string name;
    size_t first_read = 0;  // Its reads are facts_.tables[first_read, last_read).
    size_t last_read = 0;
    std::vector<size_t> uses;  // The earlier common tables that it reads.
    bool used = false;
  };

  size_t OffsetOf(const Json& node) const {
    const Json& location = Field(node, "query_location");
    return location.is_number_unsigned() && location < UINT32_MAX ? location.get<size_t>()
                                                                  : offset_;
  }

  void Raise(Shape shape) { facts_.shape = std::max(facts_.shape, shape); }
  void Refuse(std::string message) { facts_.refusals.push_back({std::move(message), offset_}); }

  void VisitFields(const Json& node) {
    if (node.contains("sample")) facts_.volatility = "takes a sample";
    const bool is_join = Text(node, "type") == "JOIN";
    for (const auto& [key, value] : node.items()) {
      if (key == "from_table" || key == "source" ||
          (is_join && (key == "left" || key == "right"))) {
        VisitTable(value);
      } else if (key != "cte_map") {
        Visit(value);
      }
    }
  }

  void VisitQuery(const Json& node, std::string_view type) {
    const size_t outer_tables = visible_.size();
    for (const Json& entry : Field(Field(node, "cte_map"), "map")) {
      const size_t first_read = facts_.tables.size();
      const size_t first_use = uses_.size();
      Visit(Field(entry, "value"));
      Define({std::string(Text(entry, "key")),
              first_read,
              facts_.tables.size(),
              {uses_.begin() + static_cast<ptrdiff_t>(first_use), uses_.end()}});
    }
    for (const Json& modifier : Field(node, "modifiers")) NoteModifier(modifier);
    if (type == "SELECT_NODE") {
      if (node.contains("group_sets") || node.contains("having") ||
          Text(node, "aggregate_handling") == "FORCE_AGGREGATES") {
        Raise(Shape::kRepeatable);
      }
      filters_.merge(FiltersOfTables(node));
      VisitFields(node);
    } else if (type == "SET_OPERATION_NODE") {
      if (!Text(node, "setop_type").starts_with("UNION") || Field(node, "setop_all") != true) {
        Raise(Shape::kRepeatable);
      }
      VisitFields(node);
    } else if (type == "RECURSIVE_CTE_NODE") {
      VisitRecursion(node);
    } else {
      Refuse("a query cannot hold " + std::string(type.substr(0, type.find('_'))));
    }
    visible_.resize(outer_tables);
  }

  void Define(CommonTable table) {
    visible_.push_back(common_tables_.size());
    common_tables_.push_back(std::move(table));
  }

  // The table's own name means the table only on the right of its UNION.
  void VisitRecursion(const Json& node) {
    Raise(Shape::kArbitrary);
    for (const auto& [key, value] : node.items()) {
      if (key != "right" && key != "cte_map") Visit(value);
    }
    Define({.name = std::string(Text(node, "cte_name"))});
    ++recursion_depth_;
    Visit(Field(node, "right"));
    --recursion_depth_;
  }

  void NoteModifier(const Json& modifier) {
    const std::string_view type = Text(modifier, "type");
    if (type == "ORDER_MODIFIER") {
      facts_.ordered = true;
    } else if (type == "DISTINCT_MODIFIER" && !modifier.contains("distinct_on_targets")) {
      Raise(Shape::kRepeatable);
    } else {
      Raise(Shape::kArbitrary);
    }
  }

  void VisitTable(const Json& table) {
    const size_t outer_offset = offset_;
    offset_ = OffsetOf(table);
    const std::string_view type = Text(table, "type");
    if (type == "BASE_TABLE") {
      ReadTable(Field(Field(table, "qualified_name"), "path").get<std::vector<std::string>>(),
                std::move(filters_[&table]));
    } else if (type == "TABLE_FUNCTION") {
      CallTableFunction(Field(table, "function"));
    } else if (type == "JOIN") {
      const bool by_order = IsOneOf(Text(table, "ref_type"), "POSITIONAL ASOF");
      Raise(by_order ? Shape::kArbitrary : Shape::kRepeatable);
    } else if (type == "PIVOT") {
      Raise(Shape::kRepeatable);
    } else if (type == "SHOW_REF" && table.contains("query")) {
      Raise(Shape::kArbitrary);
    } else if (type == "SHOW_REF") {
      facts_.table_functions.push_back({.name = "duckdb_tables", .offset = offset_});
    } else if (!IsOneOf(type, "SUBQUERY EXPRESSION_LIST EMPTY")) {
      Refuse("Weir does not know this kind of table (" + std::string(type) + ")");
    }
    VisitFields(table);
    offset_ = outer_offset;
  }

  void ReadTable(std::vector<std::string> name, RowFilter filter = {}) {
    const bool recurring =
        recursion_depth_ > 0 && name.size() == 2 && SameWord(name[0], "recurring");
    for (size_t i = visible_.size(); i-- > 0 && (name.size() == 1 || recurring);) {
      CommonTable& table = common_tables_[visible_[i]];
      if (!SameWord(table.name, name.back())) continue;
      if (std::exchange(table.used, true) || recursion_depth_ > 0) Repeat(visible_[i]);
      uses_.push_back(visible_[i]);
      return;
    }
    facts_.tables.push_back({std::move(name), offset_, recursion_depth_ > 0, std::move(filter)});
  }

  void Repeat(size_t common_table) {
    CommonTable& table = common_tables_[common_table];
    for (size_t i = table.first_read; i < table.last_read; ++i) facts_.tables[i].repeated = true;
    for (const size_t used : std::exchange(table.uses, {})) Repeat(used);
  }

  void CallTableFunction(const Json& function) {
    TableFunctionCall call{.name = Lower(Text(function, "function_name")), .offset = offset_};
    for (const Json& argument : Field(function, "arguments")) {
      if (IsNamedArgument(argument) || call.positional_arguments++ > 0) continue;
      const Json& first = Field(argument, "expression");
      if (ClassifyTableFunction(call.name) == TableFunctionKind::kTableReader) {
        ReadTableArgument(first);
      } else if (!CollectStrings(first, call.paths)) {
        call.paths.clear();
      }
    }
    facts_.table_functions.push_back(std::move(call));
  }

  void ReadTableArgument(const Json& argument) {
    if (Text(argument, "class") != "COLUMN_REF") return Refuse("this function takes a table");
    offset_ = OffsetOf(argument);
    Raise(Shape::kArbitrary);
    ++recursion_depth_;  // It reads its table several times.
    ReadTable(Field(argument, "column_names").get<std::vector<std::string>>());
    --recursion_depth_;
  }

  bool CollectStrings(const Json& expression, std::vector<Mention>& strings) const {
    const Json& literal = Field(expression, "literal");
    if (Text(literal, "kind") == "STRING") {
      strings.push_back({std::string(Text(literal, "text")), OffsetOf(expression)});
      return true;
    }
    if (Text(expression, "function_name") != "list_value") return false;
    for (const Json& item : Field(expression, "arguments")) {
      if (!CollectStrings(Field(item, "expression"), strings)) return false;
    }
    return true;
  }

  void VisitExpression(const Json& expression) {
    const std::string_view kind = Text(expression, "class");
    if (kind == "FUNCTION") {
      const std::string_view name = Text(expression, "function_name");
      // In x.age(), x is an argument.
      const size_t arguments = Field(expression, "arguments").size() + expression.count("schema");
      if (IsVolatileFunction(name, arguments)) facts_.volatility = "calls " + Lower(name) + "()";
      facts_.has_side_effect |= HasSideEffect(name);
      if (Lower(name).starts_with("weir_scan")) Refuse(Lower(name) + "() is for Weir's own use");
      Raise(ShapeOfFunction(name));
    } else if (kind == "COLUMN_REF") {
      const Json& names = Field(expression, "column_names");
      if (names.size() == 1 && IsClockKeyword(names[0].get<std::string>())) {
        facts_.volatility = "reads " + Lower(names[0].get<std::string>());
      }
    } else if (kind == "WINDOW" || kind == "COLLATE") {
      Raise(Shape::kArbitrary);  // Of rows or values that compare equal, any may come first.
    } else if (kind == "SUBQUERY") {
      saw_subquery_ = true;
      Raise(Shape::kRepeatable);
    }
    VisitFields(expression);
  }

  Facts& facts_;
  std::vector<CommonTable> common_tables_;
  std::vector<size_t> visible_;  // Those in scope, innermost last.
  std::vector<size_t> uses_;
  std::map<const Json*, RowFilter> filters_;
  size_t offset_ = 0;  // Of the nearest enclosing node that has a location.
  int recursion_depth_ = 0;
  bool saw_subquery_ = false;
};

bool HasOnlySelectList(const Json& query, std::string_view other_clause = {}) {
  for (const auto& [key, value] : query.items()) {
    const bool harmless =
        IsOneOf(key, "type select_list") || key == other_clause || value.empty() ||
        (key == "modifiers" && value.size() == 1 && Text(value[0], "type") == "ORDER_MODIFIER") ||
        value == "STANDARD_HANDLING" || Text(value, "type") == "EMPTY";
    if (!harmless) return false;
  }
  return true;
}

bool PassesTable(const Json& query) {
  const auto is_unchanged = [](const Json& item) {
    const bool is_star =
        Text(item, "class") == "STAR" &&
        item.size() == 2 + item.count("query_location") + item.count("query_location_length");
    return is_star || (Field(item, "column_names").size() == 1 && !item.contains("alias"));
  };
  const Json& from = Field(query, "from_table");
  return Text(from, "type") == "BASE_TABLE" && !from.contains("column_name_alias") &&
         !from.contains("sample") && !query.contains("modifiers") &&
         HasOnlySelectList(query, "from_table") &&
         std::ranges::all_of(Field(query, "select_list"), is_unchanged);
}

}  // namespace

Facts DrawFacts(std::string_view tree) {
  Facts facts;
  const Json root = Json::parse(tree);
  const Json& statements = Field(root, "statements");
  if (Text(root, "error_type") == "parser") {
    const std::string position(Text(root, "position"));
    facts.syntax_error = {std::string(Text(root, "error_message")),
                          position.empty() ? 0 : std::stoul(position)};
  } else if (Field(root, "error") == true) {
    facts.refusals.push_back({"only a query is allowed here", 0});
  } else if (statements.size() != 1) {
    facts.refusals.push_back({"exactly one query is allowed here", 0});
  } else {
    TreeWalker walker(facts);
    walker.Visit(statements[0]);
    DrawColumnUse(statements[0], facts);
    facts.passes_table = PassesTable(Field(statements[0], "node"));
    facts.only_expressions =
        !walker.saw_subquery() && HasOnlySelectList(Field(statements[0], "node"));
  }
  return facts;
}

}  // namespace weir::sql
