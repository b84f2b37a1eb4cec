#include "lang/write_statement.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "sql/dialect_traits.h"

namespace weir::lang {
namespace {

bool CheckCopyOptions(const sql::MappedSql& options, Problems& problems) {
  const size_t errors_before = problems.error_count();
  const std::vector<sql::Token> tokens = sql::Lex(options.text());
  for (const sql::Tokens option : sql::SplitAtCommas(tokens)) {
    const std::string name = sql::At(option, 0).Name();
    const std::string_view text = sql::TextOf(option);
    std::string_view flaw;
    if (IsOneOf(name, "append use_tmp_file")) {
      flaw = "cannot be used: an export replaces its destination in one step";
    } else if (IsOneOf(name, "filename_pattern file_extension") &&
               (option.size() != 2 || option[1].text[0] != '\'' ||
                text.find('/') != std::string_view::npos)) {
      flaw = "takes a plain string without a folder";
    } else if (std::ranges::any_of(option,
                                   [](const sql::Token& t) { return t.Is("select from"); })) {
      flaw = "cannot hold a query";
    }
    if (flaw.empty()) continue;
    problems.AddError("invalid-export", options.Locate(option[0].offset),
                      fmt::format("the option {} {}", name, flaw));
  }
  return problems.error_count() == errors_before;
}

// COPY (query) TO {{ destination }} [WITH] (options), or COPY {{ input }} TO …
void CompileCopy(const Block& block, const Scope& scope, CompiledNode& node, Problems& problems) {
  const sql::Tokens tokens = block.tokens;
  const Definition& definition = scope.definition;
  const auto refuse = [&](size_t at, std::string message) {
    problems.AddError("invalid-export", definition.Locate(tokens[std::min(at, tokens.size() - 1)]),
                      std::move(message), "write COPY (query) TO {{ destination }} (FORMAT CSV)");
  };
  const bool bracketed = sql::At(tokens, 1).Is('(');
  const size_t to = bracketed ? sql::FindClose(tokens, 1) + 1 : 2;
  if (!sql::At(tokens, to).Is("to") || (bracketed && to == 3))
    return refuse(to, "expected a query, then TO");

  const sql::Token& target = sql::At(tokens, to + 1);
  const Parameter* parameter = target.kind == sql::Token::Kind::kReference
                                   ? definition.FindParameter(target.Name())
                                   : nullptr;
  if (parameter == nullptr || parameter->type != ParameterType::kDestination) {
    return refuse(to + 1, "an export writes only to a parameter of the type destination");
  }
  const size_t open = to + (sql::At(tokens, to + 2).Is("with") ? 3 : 2);
  sql::Tokens options;
  if (open < tokens.size()) {
    if (!tokens[open].Is('(') || sql::FindClose(tokens, open) != tokens.size() - 1) {
      return refuse(open, "the options of COPY go in one pair of brackets");
    }
    options = tokens.subspan(open + 1, tokens.size() - open - 2);
  }

  std::optional<Query> query =
      Render(block, bracketed ? tokens.subspan(2, to - 3) : tokens.subspan(1, 1), scope, problems);
  const std::optional<Query> settings = Render(block, options, scope, problems);
  const auto destination = std::ranges::find(scope.bindings, parameter->name, &Binding::name);
  if (!query || !settings || !CheckCopyOptions(settings->sql, problems)) return;
  if (destination == scope.bindings.end()) return;
  if (destination->text.empty()) return refuse(to + 1, "the destination has no value");
  if (!bracketed) {
    sql::MappedSql whole;
    whole.Write("FROM ", block.location);
    whole.Append(query->sql);
    query->sql = std::move(whole);
  }
  node.queries.push_back(std::move(*query));
  node.exported =
      Export{destination->text, destination->connection, destination->location, settings->sql};
}

size_t IntoPosition(sql::Tokens tokens) {
  return sql::At(tokens, 1).Is("into") ? 1 : 2;
}

const Binding* BindingAt(sql::Tokens tokens, size_t at, const Scope& scope) {
  const sql::Token& token = sql::At(tokens, at);
  if (token.kind != sql::Token::Kind::kReference) return nullptr;
  const auto found = std::ranges::find(scope.bindings, token.Name(), &Binding::name);
  return found == scope.bindings.end() ? nullptr : &*found;
}

std::optional<sql::WriteMode> FindWriteMode(std::string_view word) {
  if (word.empty() || SameWord(word, "append")) return sql::WriteMode::kAppend;
  if (SameWord(word, "replace")) return sql::WriteMode::kReplace;
  return SameWord(word, "merge") ? std::optional(sql::WriteMode::kMerge) : std::nullopt;
}

// The names between the brackets of KEY. Nothing after reporting why.
std::optional<std::vector<std::string>> ReadKey(const Block& block, sql::Tokens list,
                                                const Scope& scope, Problems& problems) {
  const std::optional<Query> rendered = Render(block, list, scope, problems);
  if (!rendered) return std::nullopt;
  const Binding* given = BindingAt(list, 0, scope);
  std::vector<std::string> key;
  const std::vector<sql::Token> tokens = sql::Lex(rendered->sql.text());
  for (const sql::Tokens item : sql::SplitAtCommas(tokens)) {
    const std::string name = sql::At(item, 0).Name();
    std::string flaw;
    if (item.size() != 1 || !item[0].IsName()) {
      flaw = "a key is a list of column names";
    } else if (std::ranges::any_of(key, [&](const auto& other) { return SameWord(other, name); }) &&
               (given == nullptr || !given->is_pending)) {
      flaw = fmt::format("the key names '{}' twice", name);
    }
    if (!flaw.empty()) {
      problems.AddError("invalid-export",
                        given != nullptr ? given->location : scope.definition.Locate(list[0]),
                        flaw);
      return std::nullopt;
    }
    key.push_back(name);
  }
  return key;
}

// `key_at` is the first token between the brackets of KEY, if the statement has them.
bool CheckMerge(const TableExport& table, sql::Tokens tokens, size_t key_at, const Scope& scope,
                Problems& problems) {
  const Binding* mode = BindingAt(tokens, 1, scope);
  const Binding* key = BindingAt(tokens, key_at, scope);
  if ((mode != nullptr && mode->is_pending) || (key != nullptr && key->is_pending)) return true;
  const auto refuse = [&](const Binding* value, std::string message, std::string hint) {
    problems.AddError("invalid-export",
                      value != nullptr ? value->location : scope.definition.Locate(tokens[1]),
                      std::move(message), std::move(hint));
    return false;
  };
  if (table.mode != sql::WriteMode::kMerge) {
    return table.key.empty() ||
           refuse(key, "a key is only for a merge",
                  mode != nullptr ? fmt::format("set {}: merge, or remove the key", mode->name)
                                  : "write INSERT MERGE INTO, or remove the key");
  }
  const Binding& connection = *BindingAt(tokens, IntoPosition(tokens) + 1, scope);
  const sql::DialectTraits& database = sql::TraitsOf(connection.dialect.value());
  if (!database.connection.can_merge) {
    return refuse(mode,
                  fmt::format("Weir cannot merge into '{}', whose type is {}",
                              connection.connection, database.type),
                  "append to the table, or replace its rows");
  }
  return !table.key.empty() ||
         refuse(mode, "a merge needs a key: the columns that identify a row",
                key != nullptr ? fmt::format("add {}: [COLUMN, …] to the params", key->name)
                               : "write KEY (COLUMN, …) before BY NAME");
}

// INSERT [APPEND | REPLACE | MERGE] INTO {{ connection }}.schema.table [KEY (names)] BY NAME query
void CompileInsert(const Block& block, const Scope& scope, CompiledNode& node, Problems& problems) {
  const sql::Tokens tokens = block.tokens;
  const auto refuse = [&](size_t at, std::string message) {
    problems.AddError(
        "invalid-export", scope.definition.Locate(tokens[std::min(at, tokens.size() - 1)]),
        std::move(message),
        "write INSERT INTO {{ connection }}.{{ schema }}.{{ table }} BY NAME SELECT …");
  };
  const size_t into = IntoPosition(tokens);
  const std::optional<Query> word =
      Render(block, tokens.subspan(1, std::min(into, tokens.size()) - 1), scope, problems);
  if (!word) return;
  const std::optional<sql::WriteMode> mode = FindWriteMode(word->sql.text());
  if (!sql::At(tokens, into).Is("into") || !mode)
    return refuse(1, "expected INTO, APPEND INTO, REPLACE INTO or MERGE INTO");
  if (!scope.NamesConnection(sql::At(tokens, into + 1)) || !sql::At(tokens, into + 2).Is('.')) {
    return refuse(into + 1, "INSERT writes only to a table of a database connection");
  }
  size_t last = into + 1;
  const std::optional<DatabaseRead> target = ReadTableName(tokens, last, scope, problems);
  if (!target) return;
  const size_t key_at = last + 3;
  const bool has_key = sql::At(tokens, last + 1).Is("key") && sql::At(tokens, last + 2).Is('(');
  if (has_key) last = sql::FindClose(tokens, last + 2);
  if (!sql::At(tokens, last + 1).Is("by") || !sql::At(tokens, last + 2).Is("name") ||
      last + 3 == tokens.size()) {
    return refuse(last + 1, "expected BY NAME, then a query");
  }
  const std::optional<std::vector<std::string>> key =
      ReadKey(block, tokens.subspan(key_at, has_key ? last - key_at : 0), scope, problems);
  std::optional<Query> query = Render(block, tokens.subspan(last + 3), scope, problems);
  if (!key || !query) return;
  TableExport table{target->schema, target->table, *mode, *key};
  if (!CheckMerge(table, tokens, has_key ? key_at : tokens.size(), scope, problems)) return;
  node.queries.push_back(std::move(*query));
  node.exported = Export{.destination = FullName(*target),
                         .connection = target->connection,
                         .location = target->location,
                         .table = std::move(table)};
}

}  // namespace

void CompileWrite(const Block& block, const Scope& scope, CompiledNode& node, Problems& problems) {
  (block.tokens[0].Is("insert") ? CompileInsert : CompileCopy)(block, scope, node, problems);
}

std::string InsertHead(const Export& exported) {
  const TableExport& table = exported.table.value();
  if (table.mode != sql::WriteMode::kMerge) {
    return fmt::format("INSERT {}INTO {} BY NAME",
                       table.mode == sql::WriteMode::kReplace ? "REPLACE " : "",
                       exported.destination);
  }
  std::vector<std::string> names;
  for (const std::string& name : table.key) names.push_back(QuoteName(name));
  return fmt::format("INSERT MERGE INTO {} KEY ({}) BY NAME", exported.destination,
                     Join(names, ", "));
}

bool InsertsInto(const Block& block, const std::string& parameter) {
  const sql::Token& target = sql::At(block.tokens, IntoPosition(block.tokens) + 1);
  return block.kind == Block::Kind::kWrite && sql::At(block.tokens, 0).Is("insert") &&
         target.kind == sql::Token::Kind::kReference && target.Name() == parameter;
}

}  // namespace weir::lang
