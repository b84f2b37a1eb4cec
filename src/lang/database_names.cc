#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lang/database_query.h"
#include "lang/render.h"

namespace weir::lang {
namespace {

// What a parameter is bound to; null for any other token, and after its value was refused.
const Binding* BindingOf(const sql::Token& token, const Scope& scope) {
  if (token.kind != sql::Token::Kind::kReference) return nullptr;
  const auto found = std::ranges::find(scope.bindings, token.Name(), &Binding::name);
  return found == scope.bindings.end() ? nullptr : &*found;
}

std::optional<DatabaseRead> StartRead(const sql::Token& token, const Scope& scope,
                                      Problems& problems) {
  const Binding* connection = BindingOf(token, scope);
  if (connection == nullptr) return std::nullopt;
  if (connection->dialect) {
    return DatabaseRead{.connection = connection->connection,
                        .location = scope.definition.Locate(token)};
  }
  problems.AddError(
      "not-a-database", connection->location,
      fmt::format("parameter '{}' must name the connection to a database", connection->name));
  return std::nullopt;
}

// The text of a parameter, or of a token that `is_literal`.
std::optional<std::string> TextOf(const sql::Token& token, bool is_literal, const char* wanted,
                                  const Scope& scope, Problems& problems) {
  if (is_literal) return token.Name();
  if (const Binding* binding = BindingOf(token, scope)) return binding->text;
  if (token.kind != sql::Token::Kind::kReference ||
      scope.definition.FindParameter(token.Name()) == nullptr) {
    problems.AddError("invalid-database-read", scope.definition.Locate(token),
                      fmt::format("expected {}, or a declared parameter", wanted));
  }
  return std::nullopt;
}

}  // namespace

bool Scope::NamesConnection(const sql::Token& token) const {
  const Parameter* parameter =
      token.kind == sql::Token::Kind::kReference ? definition.FindParameter(token.Name()) : nullptr;
  return parameter != nullptr && (parameter->type == ParameterType::kConnection ||
                                  parameter->type == ParameterType::kSecret);
}

std::optional<DatabaseRead> ReadTableName(sql::Tokens tokens, size_t& at, const Scope& scope,
                                          Problems& problems) {
  std::optional<DatabaseRead> read = StartRead(tokens[at], scope, problems);
  for (int parts = 0; parts < 2 && sql::At(tokens, at + 1).Is('.'); ++parts) {
    at = std::min(at + 2, tokens.size() - 1);
    const sql::Token& part = tokens[at];
    const std::optional<std::string> name = TextOf(part, part.IsName(), "a name", scope, problems);
    if (!name) read.reset();
    if (!name || !read) continue;
    read->schema = std::exchange(read->table, *name);
  }
  return read;
}

std::optional<DatabaseRead> ReadQueryCall(sql::Tokens tokens, size_t& at, const Scope& scope,
                                          Problems& problems) {
  const sql::Tokens call = tokens.subspan(at);
  at = std::min(sql::FindClose(tokens, at + 1), tokens.size() - 1);
  if (!scope.NamesConnection(sql::At(call, 2)) || !sql::At(call, 3).Is(',') ||
      !sql::At(call, 5).Is(')')) {
    problems.AddError("invalid-database-read", scope.definition.Locate(call[0]),
                      "read_database takes a connection parameter and a query",
                      "write read_database({{ connection }}, 'SELECT …')");
    return std::nullopt;
  }
  std::optional<DatabaseRead> read = StartRead(call[2], scope, problems);
  const sql::Token& query = call[4];
  const Location where = scope.definition.Locate(query);
  sql::MappedSql sql;
  if (query.kind == sql::Token::Kind::kString && query.text[0] == '$') {
    const size_t tag = query.text.find('$', 1) + 1;
    sql.Copy({where.file, where.offset + tag, where.length - 2 * tag});
  } else {
    const std::optional<std::string> text =
        TextOf(query, query.text[0] == '\'', "a string", scope, problems);
    if (!text) return std::nullopt;
    const Binding* binding = BindingOf(query, scope);
    sql.Write(*text, binding != nullptr ? binding->location : where);
  }
  if (read && query.kind == sql::Token::Kind::kString &&
      (!scope.own.period.empty() || !scope.own.each.empty()) &&
      sql.text().find("{{") != std::string::npos) {
    const Variables none;
    VariableResolver own(none, problems, {}, &scope.own);
    const std::optional<std::string> bound = BindDatabaseQuery(
        BindingOf(call[2], scope)->dialect.value(), Value::Text(sql.text(), where), own, problems);
    if (!bound) return std::nullopt;
    (sql = {}).Write(*bound, where);
  }
  if (read) read->query = std::move(sql);
  return read;
}

}  // namespace weir::lang
