#include "team/scripts/script_engines.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "exec/interpreters.h"
#include "lang/literal.h"
#include "sql/boundary/statement.h"
#include "sql/dialect_traits.h"

namespace weir::team {
namespace {

protocol::NodeJob JobOf(std::string code, protocol::Program program) {
  program.interpreter.runner = exec::RunnerText(program.interpreter.runner_name);
  return {.relations = {{.sql = std::move(code)}}, .tasks = {{}}, .program = std::move(program)};
}

protocol::NodeJob OnPolars(const std::string& python, const std::string& query,
                           const std::vector<EngineTable>& tables, std::optional<uint64_t> rows) {
  std::vector<std::string> names;
  std::vector<std::string> paths;
  for (const EngineTable& table : tables) {
    names.push_back(lang::QuoteText(table.name));
    paths.push_back(lang::QuoteText(table.path));
  }
  return JobOf(exec::RunnerText("polars_script.py"),
               {.interpreter = {"python", python, "runner.py"},
                .name = "script",
                .path = "/script",
                .parameters = fmt::format(
                    "SELECT {} AS sql, [{}]::TEXT[] AS names, [{}]::TEXT[] AS paths, {} AS rows",
                    lang::QuoteText(query), Join(names, ", "), Join(paths, ", "),
                    rows ? std::to_string(*rows) : "NULL")});
}

protocol::NodeJob OnClickHouse(const std::string& program, const std::string& query,
                               const std::vector<EngineTable>& tables,
                               std::optional<uint64_t> rows) {
  // Without the first, a row that an outer join did not match has zeros for NULLs.
  std::string code =
      "SET join_use_nulls = 1, query_plan_remove_redundant_sorting = 0, "
      "output_format_parquet_fixed_string_as_fixed_byte_array = 0;\n";
  for (const EngineTable& table : tables) {
    code += fmt::format("CREATE VIEW {} AS SELECT * FROM file({}, Parquet);\n",
                        sql::QuoteName(sql::Dialect::kClickHouse, table.name),
                        sql::QuoteText(sql::Dialect::kClickHouse, table.path));
  }
  code += fmt::format(
      "SELECT * FROM ({0}\n){1} INTO OUTFILE 'output-0' FORMAT Parquet;\n"
      "DESCRIBE ({0}\n) INTO OUTFILE 'types' FORMAT TSV;\n",
      query, rows ? " LIMIT " + std::to_string(*rows) : "");
  return JobOf(code, {.interpreter = {"clickhouse", "/bin/sh", "clickhouse.sh"},
                      .name = "script",
                      .path = program});
}

constexpr std::array<ScriptEngine, 3> kEngines = {{
    {"polars", "Polars", sql::Dialect::kOdbc, OnPolars},
    {"clickhouse", "ClickHouse", sql::Dialect::kClickHouse, OnClickHouse, true},
    {"bigquery", "BigQuery", sql::Dialect::kBigQuery, nullptr},
}};

// The engine's dialect, if it does not take DuckDB's quotes.
const sql::DialectTraits* WithOtherQuotes(const std::string& engine) {
  const ScriptEngine* found = FindEngine(engine);
  if (found == nullptr) return nullptr;
  const sql::DialectTraits& traits = sql::TraitsOf(found->dialect);
  return Contains(traits.lexing.name_quotes, '"') ? nullptr : &traits;
}

}  // namespace

const ScriptEngine* FindEngine(const std::string& name) {
  const auto* engine = std::ranges::find(kEngines, name, &ScriptEngine::name);
  return engine != kEngines.end() ? engine : nullptr;
}

std::string SpeltFor(const std::string& engine, const std::string& name) {
  const sql::DialectTraits* traits = WithOtherQuotes(engine);
  if (traits == nullptr) return name;
  const sql::LexedStatement parts(sql::Lex(sql::Dialect::kDuckDb, name));
  std::string spelt;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string part = parts.Unquoted(i);
    const bool is_reserved =
        traits->names.is_reserved != nullptr && traits->names.is_reserved(part);
    const bool is_bare = !parts.Is(i, sql::Lexeme::Kind::kQuotedName) && !is_reserved;
    spelt += is_bare ? part : sql::QuoteName(traits->dialect, part);
  }
  return spelt;
}

std::string WithDuckDbQuotes(const std::string& engine, const std::string& script) {
  std::string text = script;
  const sql::DialectTraits* traits = WithOtherQuotes(engine);
  if (traits == nullptr) return text;
  for (const sql::Lexeme& lexeme : sql::Lex(traits->dialect, script)) {
    const size_t open = lexeme.text.find_first_of("`'\"");
    if (open == std::string_view::npos) continue;
    for (size_t i = lexeme.offset; i < lexeme.end(); ++i) {
      if (text[i] == '"' || text[i] == '\'') text[i] = ' ';
    }
    const char quote = lexeme.text[open] == '`' ? '"' : '\'';
    text[lexeme.offset + open] = quote;
    if (lexeme.kind != sql::Lexeme::Kind::kInvalid) text[lexeme.end() - 1] = quote;
  }
  return text;
}

}  // namespace weir::team
