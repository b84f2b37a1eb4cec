#include "commands/unit_tests/written_rows.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/last_results.h"
#include "commands/unit_tests/exact_fit.h"
#include "lang/literal.h"

namespace weir::commands {
namespace {

using Values = std::vector<const Value*>;

std::string TypeOfValues(Values values);

// Each name in the mappings, with the type of the values under it.
std::vector<Column> Members(const Values& mappings) {
  std::vector<Column> members;
  std::vector<Values> values;
  for (const Value* mapping : mappings) {
    for (size_t i = 0; i < mapping->keys.size(); ++i) {
      const std::string& name = mapping->keys[i].text;
      size_t at = 0;
      while (at < members.size() && !SameWord(members[at].name, name)) ++at;
      if (at == members.size()) members.push_back({name});
      values.resize(members.size());
      values[at].push_back(&mapping->items[i]);
    }
  }
  for (size_t i = 0; i < members.size(); ++i) members[i].type = TypeOfValues(values[i]);
  return members;
}

Values ItemsOf(const Values& lists) {
  Values items;
  for (const Value* list : lists) {
    for (const Value& item : list->items) items.push_back(&item);
  }
  return items;
}

// 007 is a code.
bool IsQuantity(const Value& value) {
  const std::string& text = value.text;
  const bool is_padded = text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
  return value.kind == Value::Kind::kNumber && !is_padded;
}

bool IsUnquoted(const Value& value, Value::Kind kind) {
  return value.location.length == value.text.size() && lang::Coerce(value, kind);
}

std::string TypeOfValues(Values values) {
  constexpr size_t kBigintDigits = 18;
  std::erase_if(values, [](const Value* value) { return value->IsNull(); });
  const auto all = [&](const auto& holds) {
    return std::ranges::all_of(values, [&](const Value* value) { return holds(*value); });
  };
  if (values.empty()) return "\"NULL\"";
  if (values[0]->IsList()) return TypeOfValues(ItemsOf(values)) + "[]";
  if (values[0]->IsMap()) {
    std::vector<std::string> fields;
    for (const Column& field : Members(values))
      fields.push_back(lang::QuoteName(field.name) + " " + field.type);
    return fields.empty() ? "MAP(VARCHAR, VARCHAR)" : "STRUCT(" + Join(fields, ", ") + ")";
  }
  if (all([](const Value& it) { return it.kind == Value::Kind::kBoolean; })) return "BOOLEAN";
  if (all(IsQuantity)) {
    if (!all([](const Value& it) { return it.text.find_first_of(".eE") == std::string::npos; }))
      return "DOUBLE";
    return all([](const Value& it) { return it.text.size() <= kBigintDigits; }) ? "BIGINT"
                                                                                : "HUGEINT";
  }
  if (all([](const Value& it) { return IsUnquoted(it, Value::Kind::kDate); })) return "DATE";
  if (!all([](const Value& it) { return IsUnquoted(it, Value::Kind::kTimestamp); }))
    return "VARCHAR";
  const auto is_local = [](const Value& it) {
    return it.text.find_first_of("Z+-", std::string_view("0000-00-00").size()) == std::string::npos;
  };
  return all(is_local) ? "TIMESTAMP" : "TIMESTAMP WITH TIME ZONE";
}

class RowWriter {
 public:
  explicit RowWriter(Problems& problems) : problems_(problems) {}

  // The constants of a row or a struct, in the order of `names`.
  std::vector<std::string> Members(const Value& mapping, const std::vector<std::string>& names,
                                   const std::vector<lang::Type>& types, const std::string& owner,
                                   const std::string& parent = {}) {
    std::vector<std::string> constants(names.size());
    for (size_t i = 0; i < mapping.keys.size(); ++i) {
      const Value& key = mapping.keys[i];
      size_t at = 0;
      while (at < names.size() && !SameWord(names[at], key.text)) ++at;
      if (at == names.size()) {
        problems_.AddError(
            "unknown-column", key.location,
            fmt::format("{} has no {} '{}'", owner, parent.empty() ? "column" : "field", key.text),
            Suggest(key.text, names));
      } else if (!constants[at].empty()) {
        problems_.AddError("duplicate-key", key.location, "'" + key.text + "' is given twice");
      } else {
        constants[at] = Constant(mapping.items[i], types[at], parent + names[at]);
      }
    }
    for (size_t i = 0; i < names.size(); ++i) {
      if (constants[i].empty()) constants[i] = Constant({}, types[i], names[i]);
    }
    return constants;
  }

  // Has DuckDB try each cast that was written.
  void CheckCasts(exec::Worker& worker) {
    if (casts_.empty()) return;
    std::vector<std::string> tries;
    for (const Cast& cast : casts_) {
      tries.push_back(fmt::format("({}, TRY_CAST({} AS {})::VARCHAR)", tries.size(), cast.from,
                                  cast.type->text));
    }
    const Rows tried = FetchRows(
        worker, {.relations = {{.sql = "FROM (VALUES " + Join(tries, ", ") + ") ORDER BY 1"}}});
    for (size_t i = 0; i < casts_.size(); ++i) {
      const Cast& cast = casts_[i];
      const std::optional<std::string>& back = tried.rows.at(i)[1];
      if (back && FitsExactly(cast.value->text, *back, *cast.type)) continue;
      Misfit(*cast.value, *cast.type, cast.name, back ? ": it would become " + *back : "");
    }
  }

 private:
  struct Cast {
    const Value* value;
    const lang::Type* type;
    std::string from;
    std::string name;
  };

  std::string Misfit(const Value& value, const lang::Type& type, const std::string& name,
                     const std::string& detail = {}) {
    problems_.AddError(
        "invalid-value", value.location,
        fmt::format("{} does not fit '{}' ({}){}", lang::Describe(value), name, type.text, detail));
    return "NULL";
  }

  std::string Constant(const Value& value, const lang::Type& type, const std::string& name) {
    return fmt::format("CAST({} AS {})", value.IsNull() ? "NULL" : Uncast(value, type, name),
                       type.text);
  }

  std::string Listed(const std::vector<Value>& items, const lang::Type& type,
                     const std::string& name) {
    std::vector<std::string> constants;
    for (const Value& item : items) constants.push_back(Constant(item, type, name));
    return "[" + Join(constants, ", ") + "]";
  }

  std::string Uncast(const Value& value, const lang::Type& type, const std::string& name) {
    const bool has_its_size =
        value.items.size() == (type.name == "tuple" ? type.children.size() : type.size);
    if (value.IsList() && (type.name == "list" || (type.name == "array" && has_its_size)))
      return Listed(value.items, type.children[0], name);
    if (value.IsMap() && type.name == "map") {
      return fmt::format("MAP({}, {})", Listed(value.keys, type.children[0], name),
                         Listed(value.items, type.children[1], name));
    }
    if (value.IsMap() && type.name == "struct") {
      std::vector<std::string> fields =
          Members(value, type.fields, type.children, "'" + name + "'", name + ".");
      for (size_t i = 0; i < fields.size(); ++i)
        fields[i].insert(0, lang::QuoteText(type.fields[i]) + ": ");
      return "{" + Join(fields, ", ") + "}";
    }
    if (value.IsList() && type.name == "tuple" && has_its_size) {
      std::vector<std::string> members;
      for (size_t i = 0; i < type.children.size(); ++i)
        members.push_back(Constant(value.items[i], type.children[i], name));
      return "row(" + Join(members, ", ") + ")";
    }
    if (!value.IsScalar() || IsOneOf(type.name, "list array map struct tuple null"))
      return Misfit(value, type, name);
    // In these two, a value keeps the type that it has in YAML.
    std::string from =
        IsOneOf(type.name, "union variant") ? lang::Literal(value) : lang::QuoteText(value.text);
    if (type.name != "varchar") casts_.push_back({&value, &type, from, name});
    return from;
  }

  Problems& problems_;
  std::vector<Cast> casts_;
};

}  // namespace

std::vector<Column> ColumnsOfRows(const Value& rows) {
  return Members(ItemsOf({&rows}));
}

std::string QueryOfRows(exec::Worker& worker, const Value& rows, const std::vector<Column>& columns,
                        const std::string& owner, Problems& problems) {
  std::vector<std::string> names;
  std::vector<std::string> quoted;
  std::vector<lang::Type> types;
  for (const Column& column : columns) {
    names.push_back(column.name);
    quoted.push_back(lang::QuoteName(column.name));
    types.push_back(lang::ParseType(column.type));
  }
  RowWriter writer(problems);
  std::vector<std::string> written;
  for (const Value& row : rows.items)
    written.push_back(Join(writer.Members(row, names, types, owner), ", "));
  if (rows.items.empty()) written.push_back(Join(writer.Members({}, names, types, owner), ", "));
  try {
    writer.CheckCasts(worker);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kFailed) throw;
    problems.AddError("invalid-value", rows.location,
                      fmt::format("these rows do not fit {}: {}", owner, error.what()));
  }
  return fmt::format("SELECT * FROM (VALUES ({})) t({}){}", Join(written, "), ("),
                     Join(quoted, ", "), rows.items.empty() ? " LIMIT 0" : "");
}

}  // namespace weir::commands
