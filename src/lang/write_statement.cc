#include "lang/write_statement.h"

#include <fmt/core.h>

#include "base/text.h"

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

// INSERT [APPEND | REPLACE] INTO {{ connection }}.schema.table BY NAME query
void CompileInsert(const Block& block, const Scope& scope, CompiledNode& node, Problems& problems) {
  const sql::Tokens tokens = block.tokens;
  const auto refuse = [&](size_t at, std::string message) {
    problems.AddError(
        "invalid-export", scope.definition.Locate(tokens[std::min(at, tokens.size() - 1)]),
        std::move(message),
        "write INSERT INTO {{ connection }}.{{ schema }}.{{ table }} BY NAME SELECT …");
  };
  const size_t into = IntoPosition(tokens);
  const std::optional<Query> mode =
      Render(block, tokens.subspan(1, std::min(into, tokens.size()) - 1), scope, problems);
  if (!mode) return;
  if (!sql::At(tokens, into).Is("into") ||
      (into == 2 && !IsOneOf(mode->sql.text(), "append replace"))) {
    return refuse(1, "expected INTO, APPEND INTO or REPLACE INTO");
  }
  if (!scope.NamesConnection(sql::At(tokens, into + 1)) || !sql::At(tokens, into + 2).Is('.')) {
    return refuse(into + 1, "INSERT writes only to a table of a database connection");
  }
  size_t last = into + 1;
  const std::optional<DatabaseRead> target = ReadTableName(tokens, last, scope, problems);
  if (!target) return;
  if (!sql::At(tokens, last + 1).Is("by") || !sql::At(tokens, last + 2).Is("name") ||
      last + 3 == tokens.size()) {
    return refuse(last + 1, "expected BY NAME, then a query");
  }
  std::optional<Query> query = Render(block, tokens.subspan(last + 3), scope, problems);
  if (!query) return;
  node.queries.push_back(std::move(*query));
  node.exported = Export{
      .destination = FullName(*target),
      .connection = target->connection,
      .location = target->location,
      .table = TableExport{target->schema, target->table, SameWord(mode->sql.text(), "replace")}};
}

}  // namespace

void CompileWrite(const Block& block, const Scope& scope, CompiledNode& node, Problems& problems) {
  (block.tokens[0].Is("insert") ? CompileInsert : CompileCopy)(block, scope, node, problems);
}

bool InsertsInto(const Block& block, const std::string& parameter) {
  const sql::Token& target = sql::At(block.tokens, IntoPosition(block.tokens) + 1);
  return block.kind == Block::Kind::kWrite && sql::At(block.tokens, 0).Is("insert") &&
         target.kind == sql::Token::Kind::kReference && target.Name() == parameter;
}

}  // namespace weir::lang
