#include "team/scripts/bigquery_engine.h"

#include <fmt/core.h>

#include <map>

#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "graph/connections.h"
#include "sql/boundary/bigquery.h"
#include "team/auth/secrets.h"

namespace weir::team {
namespace {

// The prefixes of BigQuery's own functions that use nothing but their arguments.
constexpr std::string_view kBuiltIn = "net hll_count kll_quantiles";

bool HasAlias(const sql::LexedStatement& statement, size_t end) {
  size_t next = 0;
  while (next < statement.size() && statement[next].offset < end) ++next;
  const bool is_operator = statement.Is(next, "pivot unpivot match_recognize") &&
                           statement.Is(next + 1, "( include exclude");
  return statement.Is(next, "as") || (sql::IsBigQueryName(statement, next) && !is_operator);
}

}  // namespace

sql::Endpoint ReadBigQueryEngine(const std::string& path) {
  const SourceFile file{weir::NameOf(path), ReadFile(path)};
  try {
    Problems problems;
    const std::optional<Value> settings = ParseYaml(file, problems);
    if (!settings) throw Error(Error::Kind::kRefused, problems.Sorted());
    sql::Endpoint endpoint =
        graph::ReadConnection(*settings, FolderOf(path)).endpoint.value_or(sql::Endpoint());
    if (endpoint.dialect != sql::Dialect::kBigQuery || !Contains(endpoint.database, '/')) {
      throw Error::Refused(
          "the file of --engine bigquery needs type: bigquery, and a dataset in its url");
    }
    endpoint.options.push_back({sql::kBigQueryForScript});
    return endpoint;
  } catch (const Error& error) {
    std::vector<Diagnostic> problems = error.diagnostics();
    for (Diagnostic& problem : problems) problem.source_line.clear();  // It may hold the key.
    throw Error(error.kind(), std::move(problems));
  }
}

void JudgeBigQueryCalls(const SourceFile& source) {
  const sql::LexedStatement statement(sql::Lex(sql::Dialect::kBigQuery, source.text));
  const auto is_name = [&](size_t i) {
    return statement.Is(i, sql::Lexeme::Kind::kWord) ||
           statement.Is(i, sql::Lexeme::Kind::kQuotedName);
  };
  for (size_t last = 0; last < statement.size(); ++last) {
    if (!is_name(last) || !statement.Is(last + 1, "(")) continue;
    size_t first = last;
    while (statement.Is(first - 1, ".") && is_name(first - 2)) first -= 2;
    const std::string path = sql::BigQueryPath(statement, first);
    std::vector<std::string> parts = Split(path, '.');
    if (parts.size() > 1 && SameWord(parts[0], "safe")) parts.erase(parts.begin());
    const bool is_own = parts.size() < 2 || (parts.size() == 2 && IsOneOf(parts[0], kBuiltIn));
    if (is_own && !Contains(path, '\\')) continue;
    const size_t offset = statement[first].offset;
    throw Error(
        Error::Kind::kRefused,
        {Diagnose("query-boundary", {&source, offset, statement[last].end() - offset},
                  fmt::format("a script reads only datasources, so it cannot call {}()", path))});
  }
}

BigQueryScript BindForBigQuery(const sql::Endpoint& endpoint, const std::string& text,
                               const EngineQuery& query,
                               const std::vector<graph::StoredTable>& tables) {
  const std::string dataset = endpoint.database.substr(endpoint.database.find('/') + 1);
  const sql::LexedStatement statement(sql::Lex(sql::Dialect::kBigQuery, text));
  BigQueryScript script{.endpoint = endpoint};
  std::map<std::string, std::string> uploaded;  // By file.
  size_t copied = query.begin;
  for (size_t i = 0; i < query.names.size(); ++i) {
    const auto& [name, offset, length] = query.names[i];
    const auto [entry, is_new] = uploaded.try_emplace(tables.at(i).path, "weir_" + NewId());
    if (is_new) {
      script.uploads.push_back({.endpoint = endpoint,
                                .to = {"", entry->second},
                                .rows = {tables[i].path, tables[i].schema}});
      script.endpoint.options.push_back({sql::kBigQueryInput, entry->second});
    }
    script.query += text.substr(copied, offset - copied) +
                    sql::QuoteTable(sql::Dialect::kBigQuery, dataset, entry->second);
    copied = offset + length;
    if (!HasAlias(statement, copied))
      script.query += " AS " + sql::QuoteName(sql::Dialect::kBigQuery, name.name);
  }
  script.query += text.substr(copied, query.end - copied);
  return script;
}

}  // namespace weir::team
