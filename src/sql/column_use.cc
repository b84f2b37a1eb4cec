#include "sql/column_use.h"

#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"

namespace weir::sql {
namespace {

using Json = nlohmann::json;

class ColumnWalker {
 public:
  explicit ColumnWalker(Facts& facts) : facts_(facts) {}

  void Draw(const Json& statement) {
    Select outermost;
    Visit(statement, outermost);
    // A table's name stands for its whole row.
    for (const auto& [table, alias] : aliases_) {
      if (row_names_.contains(alias)) facts_.whole_tables.push_back({table, {}});
    }
    facts_.column_names.assign(names_.begin(), names_.end());
  }

 private:
  struct Select {
    std::vector<std::string> tables;
    std::vector<std::vector<std::string>> stars;  // What each leaves out.
  };

  static std::vector<std::string> Strings(const Json& value) {
    if (value.is_string()) return {Lower(value.get<std::string>())};
    std::vector<std::string> strings;
    for (const Json& item : value.is_structured() ? value : Json()) {
      for (std::string& text : Strings(item)) strings.push_back(std::move(text));
    }
    return strings;
  }

  static std::string Text(const Json& node, const char* key) {
    const auto field = node.find(key);
    return field != node.end() && field->is_string() ? Lower(field->get<std::string>()) : "";
  }

  void Visit(const Json& node, Select& select) {
    if (!node.is_structured()) return;
    Select inner;
    const bool is_select = node.is_object() && Text(node, "type") == "select_node";
    if (node.is_object()) Note(node, select);
    for (const Json& child : node) Visit(child, is_select ? inner : select);
    for (const std::string& table : inner.tables) {
      for (const auto& excluded : inner.stars) facts_.whole_tables.push_back({table, excluded});
    }
  }

  void Note(const Json& node, Select& select) {
    const std::string type = Text(node, "type");
    // In x.upper(), the function's schema is a column.
    for (const char* key : {"column_names", "using_columns", "schema", "catalog"}) {
      const std::vector<std::string> names = Strings(node.value(key, Json()));
      names_.insert(names.begin(), names.end());
      if (!names.empty()) row_names_.insert(names.back());
    }
    if (type == "base_table") {
      const std::string table = Text(node, "table_name");
      select.tables.push_back(table);
      aliases_.emplace_back(table, node.contains("alias") ? Text(node, "alias") : table);
      if (node.contains("column_name_alias")) facts_.whole_tables.push_back({table, {}});
    } else if (type == "table_function") {
      // Some take a table by its name.
      for (const std::string& name : Strings(node)) facts_.whole_tables.push_back({name, {}});
    } else if (type == "star" && node.contains("relation_name")) {
      row_names_.insert(Text(node, "relation_name"));
      names_.insert(Text(node, "relation_name"));  // It may be a struct's.
    } else if (type == "star") {
      select.stars.push_back(Strings(node.value("exclude_list", Json())));
    } else if (IsOneOf(type, "positional_reference pivot") ||
               (type == "join" &&
                (Text(node, "ref_type") == "natural" || node.contains("alias")))) {
      select.stars.emplace_back();
    }
  }

  Facts& facts_;
  std::set<std::string> names_;
  std::set<std::string> row_names_;
  std::vector<std::pair<std::string, std::string>> aliases_;
};

}  // namespace

void DrawColumnUse(const Json& statement, Facts& facts) {
  ColumnWalker(facts).Draw(statement);
}

}  // namespace weir::sql
