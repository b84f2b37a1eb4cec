#include "lang/declaration.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "base/yaml.h"

namespace weir::lang {
namespace {

using Argument = TypeRule::Argument;

constexpr auto kDirectives = std::to_array<DirectiveRule>({
    {"label", "Text", "The name that people see"},
    {"description", "Text", "What the node does, for people"},
    {"column", R"(name: unique, not_null "Text")", "The rules of a column, and what it means"},
    {"tags", "one, another", "Names to select the node by"},
    {"input", "name", "A table that the flow connects"},
    {"param", "name: type = default", "A value that the flow gives"},
    {"output", "name", "The query below is a result"},
    {"test", "name: error", "The query below returns the rows that are wrong"},
    {"message", "", "The query below returns a level and a message"},
});

constexpr auto kTypes = std::to_array<TypeRule>({
    {"text", ParameterType::kText, "A string", Argument::kNone, true},
    {"number", ParameterType::kNumber, "A number", Argument::kNone, true},
    {"boolean", ParameterType::kBoolean, "True or false", Argument::kNone, true},
    {"date", ParameterType::kDate, "A day, such as 2024-01-31", Argument::kNone, true},
    {"timestamp", ParameterType::kTimestamp, "A day and a time", Argument::kNone, true},
    {"choice", ParameterType::kChoice, "One of some strings", Argument::kChoices},
    {"keyword", ParameterType::kKeyword, "One of some SQL words", Argument::kChoices},
    {"file", ParameterType::kFile, "A path, a glob or a list of them to read",
     Argument::kConnection},
    {"destination", ParameterType::kDestination, "A path for COPY to write", Argument::kConnection},
    {"connection", ParameterType::kConnection, "A connection, or the project's own files"},
    {"secret", ParameterType::kSecret, "The name of a connection's secret", Argument::kConnection},
    {"identifier", ParameterType::kIdentifier, "A quoted name"},
    {"column", ParameterType::kColumn, "A column of an input", Argument::kInput, true},
    {"schema_name", ParameterType::kSchemaName, "A schema of a database", Argument::kConnection},
    {"table_name", ParameterType::kTableName, "A table of a schema", Argument::kSchemaName},
    {"expression", ParameterType::kExpression, "One SQL expression", Argument::kInput},
    {"expressions", ParameterType::kExpressions, "A select list", Argument::kInput},
    {"ordering", ParameterType::kOrdering, "The list after ORDER BY", Argument::kInput},
    {"schema", ParameterType::kSchema, "Types by column name"},
    {"formats", ParameterType::kFormats, "A spreadsheet's number formats by column name"},
    {"query", ParameterType::kQuery, "A query in a database's dialect", Argument::kConnection},
    {"datasource", ParameterType::kDatasource, "A datasource of the team server, as a table"},
});

std::string SuggestType(std::string_view name) {
  std::vector<std::string> names = {"list<text>"};
  for (const TypeRule& rule : kTypes) names.emplace_back(rule.name);
  return Suggest(name, names);
}

// Where `part`, a view into the file of `within`, is.
Location LocationOf(std::string_view part, const Location& within) {
  return {within.file, static_cast<size_t>(part.data() - within.file->text.data()), part.size()};
}

// The problem with the brackets of a type, or nothing.
std::string CheckArguments(const TypeRule& rule, const std::vector<std::string>& arguments) {
  if (rule.argument != Argument::kChoices) {
    if (rule.argument == Argument::kNone && !arguments.empty()) return "takes nothing in brackets";
    return arguments.size() > 1 ? "takes one name in brackets" : "";
  }
  if (arguments.empty() || Contains(arguments, "")) {
    return fmt::format("needs its choices, as in {}(a|b)", rule.name);
  }
  const auto is_keywords = [](const std::string& choice) {
    return std::ranges::all_of(Split(choice, ' '), IsIdentifier);
  };
  if (rule.type == ParameterType::kKeyword && !std::ranges::all_of(arguments, is_keywords)) {
    return "takes only SQL words";
  }
  return {};
}

void ParseType(std::string_view text, const Location& where, Parameter& parameter,
               Problems& problems) {
  parameter.is_list = text.starts_with("list<") && text.ends_with('>');
  if (parameter.is_list) text = Trim(text.substr(5, text.size() - 6));
  if (const size_t open = text.find('('); open != std::string_view::npos && text.ends_with(')')) {
    for (const std::string& part : Split(text.substr(open + 1, text.size() - open - 2), '|')) {
      parameter.arguments.emplace_back(Trim(part));
    }
    text = Trim(text.substr(0, open));
  }
  const auto* rule = std::ranges::find(kTypes, text, &TypeRule::name);
  if (rule == kTypes.end()) {
    problems.AddError("unknown-type", where, fmt::format("unknown parameter type '{}'", text),
                      SuggestType(text));
  } else if (parameter.is_list && !rule->may_be_listed) {
    problems.AddError("invalid-type", where,
                      "a list holds text, number, boolean, date, timestamp or column");
  } else if (const std::string flaw = CheckArguments(*rule, parameter.arguments); !flaw.empty()) {
    problems.AddError("invalid-type", where, fmt::format("the type {} {}", text, flaw));
  } else {
    parameter.type = rule->type;
  }
}

// The `=` that starts the default: one inside the brackets of choice(=|<>) does not.
size_t FindEquals(std::string_view text) {
  const size_t first = text.find_first_of("(=");
  if (first == std::string_view::npos || text[first] == '=') return first;
  return text.find('=', text.find(')', first));
}

}  // namespace

std::span<const DirectiveRule> DirectiveRules() {
  return kDirectives;
}

std::span<const TypeRule> TypeRules() {
  return kTypes;
}

Directive SplitDirective(const sql::Token& token, const SourceFile& file) {
  const size_t at = token.text.find('@');
  const size_t end = std::min(token.text.find_first_of(" \t:", at), token.text.size());
  const std::string_view argument = Trim(token.text.substr(end));
  return {token.text.substr(at + 1, end - at - 1),
          {&file, token.offset + at, end - at},
          argument,
          {&file, static_cast<size_t>(argument.data() - file.text.data()), argument.size()}};
}

bool StartsLine(const sql::Token& token, std::string_view text) {
  const size_t before = text.substr(0, token.offset).find_last_not_of(" \t");
  return before == std::string_view::npos || text[before] == '\n' || text[before] == '\r';
}

std::vector<std::string> TypeArguments(const TypeRule& rule, const Definition& definition) {
  std::vector<std::string> names;
  if (rule.argument == Argument::kInput) {
    for (const Port& input : definition.inputs) names.push_back(input.name);
  }
  for (const Parameter& other : definition.parameters) {
    if ((rule.argument == Argument::kConnection && other.type == ParameterType::kConnection) ||
        (rule.argument == Argument::kSchemaName && other.type == ParameterType::kSchemaName)) {
      names.push_back(other.name);
    }
  }
  return names;
}

std::optional<Parameter> ParseParameter(const Location& text, Problems& problems) {
  const std::string_view whole = std::string_view(text.file->text).substr(text.offset, text.length);
  const std::string_view name = whole.substr(0, whole.find_first_of(":= \t"));
  std::string_view rest = Trim(whole.substr(name.size()));
  Parameter parameter;
  parameter.name = name;
  parameter.location = LocationOf(name, text);
  if (name.empty() || !rest.starts_with(':')) {
    problems.AddError("invalid-declaration", text, "a parameter needs a name and a type",
                      "write -- @param name: text = \"default\"");
    return name.empty() ? std::nullopt : std::optional(parameter);
  }
  rest.remove_prefix(1);
  const size_t equals = FindEquals(rest);
  const std::string_view type = Trim(rest.substr(0, equals));
  parameter.written_type = type;
  ParseType(type, LocationOf(type, text), parameter, problems);
  if (equals == std::string_view::npos) return parameter;

  const std::string_view written = Trim(rest.substr(equals + 1));
  const Location where = LocationOf(written, text);
  if (written.empty()) {
    problems.AddError("invalid-default", where, "the default is missing after =");
  } else if (written.find("{{ var.") != std::string_view::npos ||
             written.find("{{var.") != std::string_view::npos) {
    problems.AddError("variable-in-definition", where, "a default cannot read a variable",
                      "bind the variable in the node's params");
  } else {
    parameter.default_value = ParseYaml(where, problems);
  }
  if (!parameter.default_value) parameter.type = ParameterType::kInvalid;
  return parameter;
}

void CheckTypeArgument(const Parameter& parameter, const Definition& definition,
                       Problems& problems) {
  const auto* rule = std::ranges::find(kTypes, parameter.type, &TypeRule::type);
  if (rule == kTypes.end() || rule->argument == Argument::kChoices || parameter.arguments.empty()) {
    return;
  }
  const std::vector<std::string> candidates = TypeArguments(*rule, definition);
  const std::string_view wanted = rule->argument == Argument::kInput ? "input"
                                  : rule->argument == Argument::kConnection
                                      ? "connection parameter"
                                      : "schema_name parameter";
  const std::string& named = parameter.arguments[0];
  if (Contains(candidates, named)) return;
  problems.AddError("invalid-type", parameter.location,
                    fmt::format("{}({}) does not name a declared {}", rule->name, named, wanted),
                    Suggest(named, candidates));
}

}  // namespace weir::lang
