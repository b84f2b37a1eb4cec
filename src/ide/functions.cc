#include "ide/functions.h"

#include <map>

#include "ide/markdown.h"
#include "ide/outline.h"
#include "sql/functions.h"

namespace weir::ide {
namespace {

// `parameters` is a list such as "path VARCHAR,header BOOLEAN".
SqlFunction Unlisted(std::string name, std::string kind, const std::string& parameters,
                     std::string description, std::string example, std::string varargs = {}) {
  SqlFunction function{.name = std::move(name),
                       .kind = std::move(kind),
                       .varargs = std::move(varargs),
                       .description = std::move(description),
                       .example = std::move(example)};
  for (const std::string& parameter : Split(parameters, ',')) {
    const std::vector<std::string> words = Split(parameter, ' ');
    function.parameters.push_back(words[0]);
    function.parameter_types.push_back(words.size() > 1 ? words[1] : "");
  }
  return function;
}

// The engine describes none of its table functions.
void DescribeTableFunction(FunctionForm& form) {
  struct Entry {
    std::string_view names;
    std::string_view description;
    std::string_view arguments;
  };
  static constexpr Entry kEntries[] = {
      {"read_csv read_csv_auto", "Reads CSV files.", "{{ path }}, header = true"},
      {"read_json read_json_auto read_ndjson read_ndjson_auto", "Reads JSON files.", "{{ path }}"},
      {"read_parquet parquet_scan", "Reads Parquet files.", "{{ path }}, union_by_name = true"},
      {"read_text read_blob", "A row for each file, with its whole content.", "{{ path }}"},
      {"glob", "The names of the files that match a pattern.", "{{ path }}"},
      {"range", "A row for each step, without the last value.", "0, 10, 2"},
      {"generate_series", "A row for each step, with the last value.", "0, 10, 2"},
      {"unnest", "A row for each item of a list.", "[1, 2, 3]"},
      {"json_each", "A row for each member of a JSON object or array.", "'[1, 2]'"},
      {"json_tree", "A row for each part of a JSON value, at any depth.", "'[1, [2]]'"},
  };
  for (const Entry& entry : kEntries) {
    if (!IsOneOf(form.name, entry.names)) continue;
    form.description = entry.description;
    form.example = "FROM " + form.name + "(" + std::string(entry.arguments) + ")";
  }
}

std::vector<const SqlFunction*> OverloadsOf(const std::string& name, bool as_table,
                                            const Vocabulary& vocabulary) {
  std::vector<const SqlFunction*> fitting;
  std::vector<const SqlFunction*> others;
  for (const auto list : {UnlistedFunctions(), std::span(vocabulary.functions)}) {
    auto function = std::ranges::lower_bound(list, name, {}, &SqlFunction::name);
    for (; function != list.end() && function->name == name; ++function) {
      (IsTableFunction(*function) == as_table ? fitting : others).push_back(&*function);
    }
    if (!fitting.empty()) return fitting;
  }
  return others;
}

FunctionForm FormOf(const SqlFunction& function, size_t positional) {
  FunctionForm form{.name = function.name,
                    .is_variadic = !function.varargs.empty(),
                    .return_type = function.return_type};
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const bool is_typed = i < function.parameter_types.size();
    (i < positional ? form.parameters : form.options)
        .push_back({function.parameters[i], is_typed ? function.parameter_types[i] : ""});
  }
  return form;
}

// Keeps of the form's types those that this overload shares.
void Merge(const SqlFunction& function, FunctionForm& form) {
  for (size_t i = 0; i < std::min(form.parameters.size(), function.parameter_types.size()); ++i) {
    if (form.parameters[i].type != function.parameter_types[i]) form.parameters[i].type.clear();
  }
  if (form.return_type != function.return_type) form.return_type.clear();
  if (form.description.empty()) form.description = function.description;
  if (form.example.empty()) form.example = function.example;
}

}  // namespace

std::span<const SqlFunction> UnlistedFunctions() {
  const auto reader = [](const std::string& options) {
    return "path," + options +
           ",decimal_separator VARCHAR,date_format VARCHAR,schema STRUCT,null_values "
           "VARCHAR[],trim BOOLEAN,"
           "all_varchar BOOLEAN,file_column VARCHAR";
  };
  static const std::string layout =
      ",header BOOLEAN,header_rows BIGINT,skip BIGINT,skip_footer BIGINT,totals VARCHAR,"
      "comment VARCHAR,all_rows BOOLEAN";
  static const std::vector<SqlFunction> functions = {
      Unlisted("coalesce", "scalar", "value", "The first argument that is not NULL.",
               "coalesce(discount, 0)", "ANY"),
      Unlisted("ifnull", "scalar", "value,otherwise", "The value, or `otherwise` if it is NULL.",
               "ifnull(discount, 0)"),
      Unlisted(
          "load_csv", "table",
          reader("delimiter VARCHAR,encoding VARCHAR,quote VARCHAR,null_padding BOOLEAN" + layout),
          "Reads CSV files, deciding the layout and the types from every row.",
          "FROM load_csv({{ path }}, delimiter = ';')"),
      Unlisted("load_json", "table", reader("encoding VARCHAR"),
               "Reads JSON Lines or an array of objects, deciding the types from every record.",
               "FROM load_json({{ path }})"),
      Unlisted("read_database", "table", "connection,query VARCHAR",
               "The result of one query, in the dialect of a connection's database.",
               "FROM read_database({{ connection }}, 'SELECT id FROM orders')"),
      Unlisted("read_xlsx", "table",
               reader("sheet VARCHAR,sheet_column VARCHAR,range VARCHAR,trust_formulas "
                      "BOOLEAN,fill_merged BOOLEAN" +
                      layout),
               "Reads sheets of .xlsx, .xls or .ods workbooks.",
               "FROM read_xlsx({{ path }}, sheet = 'Orders')"),
      Unlisted("unnest", "scalar", "list",
               "A row for each item of a list, or a column for each field of a struct.",
               "unnest([1, 2, 3])"),
  };
  return functions;
}

bool IsTableFunction(const SqlFunction& function) {
  return function.kind.starts_with("table");
}

std::vector<FunctionForm> FormsOf(std::string_view name, bool as_table,
                                  const Vocabulary& vocabulary) {
  const std::vector<const SqlFunction*> overloads = OverloadsOf(Lower(name), as_table, vocabulary);
  if (overloads.empty()) return {};
  // The catalog lists options like parameters. A file reader has one parameter, its path.
  const bool is_table = IsTableFunction(*overloads[0]);
  const bool is_reader =
      is_table && sql::ClassifyTableFunction(name) == sql::TableFunctionKind::kFileReader;
  std::map<std::pair<size_t, std::string>, FunctionForm> by_parameters;
  for (const SqlFunction* function : overloads) {
    const size_t positional = is_reader ? 1 : function->parameters.size();
    const auto [entry, is_new] =
        by_parameters.try_emplace({positional, is_reader ? "" : Join(function->parameters, ",")});
    if (is_new) entry->second = FormOf(*function, positional);
    Merge(*function, entry->second);
  }
  std::vector<FunctionForm> forms;
  for (auto& [parameters, form] : by_parameters) {
    if (is_reader && !form.parameters.empty()) form.parameters[0] = {"path", ""};
    if (is_table && form.description.empty()) DescribeTableFunction(form);
    forms.push_back(std::move(form));
  }
  return forms;
}

FormLabel LabelOf(const FunctionForm& form, std::string_view option) {
  FormLabel label{form.name + "(", {}};
  const auto add = [&](const std::string& parameter) {
    if (!label.parameters.empty()) label.text += ", ";
    label.parameters.push_back({label.text.size(), label.text.size() + parameter.size()});
    label.text += parameter;
  };
  for (const auto& [name, type] : form.parameters) add(type.empty() ? name : name + " " + type);
  if (const FormParameter* named = FindNamed(form.options, option)) {
    add(named->name + " = " + named->type);
  } else if (!form.options.empty()) {
    add("option = value…");
  } else if (form.is_variadic) {
    add("…");
  }
  label.text += form.return_type.empty() ? ")" : ") → " + form.return_type;
  return label;
}

std::string Explain(const FunctionForm& form) {
  std::vector<std::string> parts;
  if (!form.description.empty()) parts.push_back(form.description);
  if (!form.example.empty()) parts.push_back("Example: " + CodeSpan(form.example));
  return Join(parts, "\n\n");
}

}  // namespace weir::ide
