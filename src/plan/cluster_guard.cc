#include "plan/cluster_guard.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/boundary/boundary.h"
#include "sql/dialect_traits.h"
#include "sql/lexemes.h"
#include "sql/table_mentions.h"

namespace weir::plan {
namespace {

constexpr std::string_view kVolatileWords =
    "current_date current_time current_timestamp localtime localtimestamp current_user "
    "current_role tablesample";
constexpr std::string_view kVolatileCalls =
    "now now64 nowinblock nowinblock64 today yesterday curdate utctimestamp utc_timestamp uuid "
    "shuffle arrayshuffle arraypartialshuffle arrayrandomsample grouparraysample fuzzbits "
    "currentuser user uptime hostname version current_groups";
// Randomness, new ids, and lookups in other tables.
constexpr std::string_view kVolatilePrefixes =
    "rand generateu generates generaterandom dict joinget";

class ClusterQueryGuard {
 public:
  ClusterQueryGuard(const sql::Endpoint& endpoint, const graph::Node& node,
                    const lang::Query& query, SqlTraits& traits, Problems& problems)
      : endpoint_(endpoint), node_(node), query_(query), traits_(traits), problems_(problems) {}

  void Judge() {
    const std::string& sql = query_.sql.text();
    for (const sql::TableMention& table : sql::FindTables(endpoint_.dialect, sql)) {
      if (!JudgeTable(table)) return;
    }
    const sql::Verdict verdict = sql::JudgeQuery(endpoint_.dialect, sql, endpoint_.database);
    if (const std::optional<sql::Refusal>& refusal = verdict.refusal)
      return Refuse("query-boundary", refusal->offset, refusal->message, refusal->hint);
    const std::vector<sql::Lexeme> lexemes = sql::Lex(endpoint_.dialect, sql);
    for (size_t i = 0; i < lexemes.size(); ++i)
      JudgeLexeme(lexemes[i], i + 1 < lexemes.size() ? lexemes[i + 1] : sql::Lexeme());
  }

 private:
  void Refuse(std::string code, size_t offset, std::string message, std::string hint) {
    problems_.AddError(std::move(code), node_.Blame(query_.sql.Locate(offset)), std::move(message),
                       std::move(hint));
  }

  bool IsBound(const std::string& name) const {
    const bool ignores_case =
        sql::TraitsOf(endpoint_.dialect).names.folding == sql::NameTraits::Folding::kAllToLower;
    return std::ranges::any_of(query_.tables, [&](const lang::TableName& table) {
      return ignores_case ? SameWord(table.name, name) : table.name == name;
    });
  }

  bool JudgeTable(const sql::TableMention& table) {
    const std::string& name = table.parts.back();
    if (query_.sql.text()[table.offset] == '\'' ||
        (table.is_call && Lower(name).starts_with("read_"))) {
      Refuse("undeclared-file", table.offset,
             fmt::format("'{}' runs on '{}', which reads none of the flow's files", node_.id,
                         node_.kind_traits().connection),
             "give this node engine: local");
      return false;
    }
    if (table.is_call || (table.parts.size() == 1 && IsBound(name))) return true;
    traits_.volatility = "it reads a database";
    if (table.parts.size() > 1 || node_.arguments.inputs.empty()) return true;
    Refuse("undeclared-table", table.offset, fmt::format("undeclared table '{}'", name),
           Suggest(name, node_.arguments.inputs) + " (a table of the cluster needs its schema)");
    return false;
  }

  void JudgeLexeme(const sql::Lexeme& lexeme, const sql::Lexeme& next) {
    // Parameters were placed as DuckDB reads quotes.
    const bool is_written = query_.sql.OriginAt(lexeme.offset) == sql::MappedSql::Origin::kCopied;
    if (is_written && lexeme.kind == sql::Lexeme::Kind::kString &&
        Contains(sql::TraitsOf(endpoint_.dialect).lexing.backslash_quotes, '\'') &&
        ReplaceAll(lexeme.text, "\\\\", "").find("\\'") != std::string::npos) {
      Refuse("query-boundary", lexeme.offset, "a quote in a node's text cannot be written as \\'",
             "write ''");
    }
    if (lexeme.kind != sql::Lexeme::Kind::kWord && lexeme.kind != sql::Lexeme::Kind::kQuotedName)
      return;
    const bool is_word = lexeme.kind == sql::Lexeme::Kind::kWord;
    const std::string word =
        Lower(is_word ? lexeme.text : lexeme.text.substr(1, lexeme.text.size() - 2));
    const auto starts_it = [&](const std::string& prefix) { return word.starts_with(prefix); };
    if (is_word && IsOneOf(word, kVolatileWords)) traits_.volatility = "it uses " + word;
    if (next.text == "(" && (IsOneOf(word, kVolatileCalls) ||
                             std::ranges::any_of(Split(kVolatilePrefixes, ' '), starts_it)))
      traits_.volatility = "it calls " + word + "()";
    // `x IN name` and `TABLE name` read a table too.
    const bool names_table =
        next.kind == sql::Lexeme::Kind::kQuotedName || next.kind == sql::Lexeme::Kind::kWord;
    if (is_word && IsOneOf(word, "in table") && names_table &&
        !IsBound(ReplaceAll(ReplaceAll(next.text, "\"", ""), "`", "")))
      traits_.volatility = "it reads a database";
  }

  const sql::Endpoint& endpoint_;
  const graph::Node& node_;
  const lang::Query& query_;
  SqlTraits& traits_;
  Problems& problems_;
};

}  // namespace

void GuardClusterNode(const graph::Flow& flow, const graph::Node& node, SqlTraits& traits,
                      Problems& problems) {
  const sql::Endpoint& endpoint =
      flow.connections.Get(node.kind_traits().connection).endpoint.value();
  for (const lang::Query& query : node.code.queries)
    ClusterQueryGuard(endpoint, node, query, traits, problems).Judge();
}

}  // namespace weir::plan
