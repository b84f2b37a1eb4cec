#include "worker/drivers/odbc/odbc.h"

// Any database that has an ODBC driver, with nothing assumed beyond the standard.

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <set>

#include "base/text.h"
#include "worker/drivers/odbc/odbc_driver.h"
#include "worker/drivers/odbc/odbc_insert.h"
#include "worker/drivers/odbc/odbc_login.h"

namespace weir::worker {
namespace {

// For each of DuckDB's types, the SQL types that hold it, the best first.
std::vector<SQLSMALLINT> CodesFor(const std::string& name) {
  if (name == "boolean") return {SQL_BIT, SQL_SMALLINT};
  if (IsOneOf(name, "tinyint utinyint smallint")) return {SQL_SMALLINT, SQL_INTEGER};
  if (IsOneOf(name, "usmallint integer")) return {SQL_INTEGER, SQL_BIGINT};
  if (IsOneOf(name, "uinteger bigint")) return {SQL_BIGINT};
  if (IsOneOf(name, "decimal ubigint hugeint")) return {SQL_DECIMAL, SQL_NUMERIC};
  if (name == "float") return {SQL_REAL, SQL_DOUBLE};
  if (name == "double") return {SQL_DOUBLE};
  if (name == "date") return {SQL_TYPE_DATE};
  if (name == "time") return {SQL_TYPE_TIME};
  if (IsOneOf(name, "timestamp timestamp_s timestamp_ms timestamp_ns")) return {SQL_TYPE_TIMESTAMP};
  if (name == "blob") return {SQL_LONGVARBINARY};
  if (name == "uuid") return {SQL_GUID, SQL_LONGVARCHAR};
  if (IsOneOf(name, "varchar enum json list array struct map")) {
    return {SQL_WLONGVARCHAR, SQL_LONGVARCHAR};
  }
  return {};
}

OdbcParameter ParameterFor(const OdbcField& field, const SourceColumn& column) {
  const sql::ConstantKind kind = KindOf(column.type);
  if (kind == sql::ConstantKind::kInstant) {
    // No SQL type of ODBC has a time zone, so the database is to read this text.
    return {.code = SQL_VARCHAR,
            .spell = [](const SourceColumn&, std::string& value) { value += "+00:00"; }};
  }
  OdbcParameter parameter{.code = field.code, .digits = field.digits};
  if (column.type != "VARCHAR" && kind != sql::ConstantKind::kBytes) parameter.size = field.size;
  if (kind == sql::ConstantKind::kBoolean) {
    parameter.spell = [](const SourceColumn&, std::string& value) {
      value = value == "true" ? "1" : "0";
    };
  }
  return parameter;
}

std::unique_ptr<OdbcConnection> LogInByConnectionString(const Session& session) {
  const sql::Endpoint& endpoint = session.endpoint;
  std::string text(Trim(endpoint.database));
  if (!text.ends_with(';')) text += ';';
  if (!endpoint.user.empty()) text += Attribute("UID", endpoint.user);
  if (!endpoint.password.empty()) text += Attribute("PWD", endpoint.password);
  try {
    auto connection = std::make_unique<OdbcConnection>(text, session.timeout_secs);
    connection->DetectWidth();
    return connection;
  } catch (const OdbcError& error) {
    ExplainMissingDriver(error,
                         "install the database's ODBC driver (such as Debian's odbc-postgresql), "
                         "and name it with Driver= or DSN=");
    throw;
  }
}

class GenericOdbc : public OdbcDriver {
 public:
  explicit GenericOdbc(const Session& session)
      : OdbcDriver(session, LogInByConnectionString(session)) {}

  std::vector<std::string> ListSchemas() override {
    std::set<std::string> schemas;
    ForEachTable([&](const std::string& schema, const std::string&) { schemas.insert(schema); });
    schemas.erase("");
    return {schemas.begin(), schemas.end()};
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    const std::string wanted = schema.empty() ? CurrentSchema() : schema;
    std::set<std::string> tables;
    ForEachTable([&](const std::string& owner, const std::string& table) {
      if (wanted.empty() || owner.empty() || owner == wanted) tables.insert(table);
    });
    return {tables.begin(), tables.end()};
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    std::string sql = fmt::format("SELECT * FROM ({}\n) weir_rows", query);
    if (since) {
      const NestedQuery nested = Nest(query, since->columns);
      sql = nested.Select("*", since->Condition(dialect(), nested.columns[since->cursor]));
    }
    Stream(sql, since, sink, FieldsOf(sql));
  }

  // Not every database takes a list of aliases, so there is one only where it is needed.
  NestedQuery Nest(const std::string& query,
                   const std::vector<SourceColumn>& columns) const override {
    NestedQuery nested{.table = "(" + query + "\n) weir_source"};
    if (AreNamedApart(columns)) {
      for (const SourceColumn& column : columns) nested.columns.push_back(Quoted(column.name));
    } else {
      nested.table += "(" + Aliases(columns.size()) + ")";
      nested.columns = AliasList(columns.size());
    }
    return nested;
  }

  std::string TypeFor(const lang::Type& type) const override {
    for (const SQLSMALLINT code : CodesFor(type.name)) {
      const std::string name = TypeName(code);
      if (name.empty()) continue;
      return name + LookUpType("decimal={};ubigint=(20,0);hugeint=(38,0)", type);
    }
    return {};
  }

 private:
  OdbcColumn Map(const OdbcField& field) const override { return MapOdbcType(field, to_write()); }

  std::vector<std::string> CascadingFrom(const TableWrite& write) override {
    std::u16string schema = utf8::utf8to16(write.schema.empty() ? CurrentSchema() : write.schema);
    std::u16string table = utf8::utf8to16(write.table);
    const auto name = [](std::u16string& text) {
      return text.empty() ? nullptr : reinterpret_cast<SQLWCHAR*>(text.data());
    };
    OdbcStatement statement(connection());
    statement.Await([&] {
      return SQLForeignKeysW(statement.get(), nullptr, 0, name(schema), SQL_NTS, name(table),
                             SQL_NTS, nullptr, 0, nullptr, 0, nullptr, 0);
    });
    std::set<std::string> children;
    while (statement.NextRow()) {
      std::string child;
      std::string rule;
      statement.GetText(6, child);
      if (!statement.GetText(10, rule) || child == write.table) continue;
      if (const int action = std::stoi(rule); action != SQL_RESTRICT && action != SQL_NO_ACTION)
        children.insert(child);
    }
    return {children.begin(), children.end()};
  }

  void Insert(const std::string& table, const TableWrite& write) override {
    const std::string names = NamesOf(write.columns);
    const std::vector<OdbcField> fields = FieldsOf(fmt::format("SELECT {} FROM {}", names, table));
    std::vector<OdbcParameter> parameters;
    for (size_t i = 0; i < write.columns.size(); ++i) {
      parameters.push_back(ParameterFor(fields.at(i), write.columns[i]));
    }
    InsertBound(connection(), fmt::format("INSERT INTO {} ({})", table, names), parameters, write);
  }

  // With the database's own quotes: some would read the standard's as a string, and compare that.
  std::string Quoted(const std::string& name) const {
    const std::string quote(Trim(connection().TextInfo(SQL_IDENTIFIER_QUOTE_CHAR)));
    return quote.empty() ? name : quote + ReplaceAll(name, quote, quote + quote) + quote;
  }

  // ODBC has no call for it. Empty where the database lacks the standard's word.
  std::string CurrentSchema() {
    try {
      const std::vector<std::string> names = FetchNames("SELECT CURRENT_SCHEMA");
      return names.empty() ? "" : names[0];
    } catch (const OdbcError&) {
      return {};
    }
  }

  // Names are compared here, since drivers differ in how they escape a pattern.
  void ForEachTable(const std::function<void(const std::string&, const std::string&)>& take) {
    OdbcStatement statement(connection());
    statement.Await([&] {
      return SQLTablesW(statement.get(), nullptr, 0, nullptr, 0, nullptr, 0, nullptr, 0);
    });
    while (statement.NextRow()) {
      std::string schema;
      std::string table;
      std::string kind;
      statement.GetText(1, schema);
      statement.GetText(2, table);
      statement.GetText(3, kind);
      if (!kind.starts_with("SYSTEM")) take(schema, table);
    }
  }

  // The database's closest type; empty when it has none. PostgreSQL's driver lists only the
  // timestamp that has a time zone, which leaves the standard's name for the other.
  std::string TypeName(SQLSMALLINT code) const {
    OdbcStatement statement(connection());
    statement.Await([&] { return SQLGetTypeInfoW(statement.get(), code); });
    std::string closest;
    bool has_zoned = false;
    for (std::string name; statement.NextRow();) {
      if (!statement.GetText(0, name) || !closest.empty()) continue;
      if (IsZoned(Lower(name))) {
        has_zoned = true;
      } else {
        closest = name;
      }
    }
    return closest.empty() && has_zoned && code == SQL_TYPE_TIMESTAMP ? "TIMESTAMP" : closest;
  }
};

}  // namespace

std::unique_ptr<Driver> ConnectOdbc(const Session& session) {
  return std::make_unique<GenericOdbc>(session);
}

}  // namespace weir::worker
