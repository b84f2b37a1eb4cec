#include "worker/drivers/sqlserver/sqlserver.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "sql/boundary/boundary.h"
#include "sql/lexemes.h"
#include "worker/drivers/odbc/odbc_driver.h"
#include "worker/drivers/sqlserver/sqlserver_login.h"
#include "worker/drivers/sqlserver/sqlserver_merge.h"
#include "worker/drivers/sqlserver/sqlserver_types.h"

namespace weir::worker {
namespace {

// FreeTDS acts on braces and question marks outside strings, but misreads comments: after a quote
// in a nested one, it would rewrite a string. So a query with those characters loses its comments.
std::string SafeFromEscapes(const std::string& query) {
  if (query.find_first_of("{?") == std::string::npos) return query;
  std::string text = query;
  for (char& c : text) c = c == '\n' ? c : ' ';
  for (const sql::Lexeme& lexeme : sql::Lex(sql::Dialect::kSqlServer, query)) {
    text.replace(lexeme.offset, lexeme.text.size(), lexeme.text);
  }
  return text;
}

// The bound comes from the loaded values, so one that was rounded up must still reach it.
std::string CursorOf(const Since& since) {
  const std::string name = fmt::format("c{}", since.cursor + 1);
  return IsRounded(since.columns[since.cursor]) ? fmt::format("CAST({} AS decimal(38,9))", name)
                                                : name;
}

std::string SchemaOrDefault(const std::string& schema) {
  return schema.empty() ? "SCHEMA_NAME()" : sql::QuoteText(sql::Dialect::kSqlServer, schema);
}

class SqlServer : public OdbcDriver {
 public:
  explicit SqlServer(const Session& session) : OdbcDriver(session, LogInToSqlServer(session)) {}

  std::vector<std::string> ListSchemas() override {
    // The schemas of the fixed roles are numbered from 16384.
    return FetchNames(
        "SELECT name FROM sys.schemas WHERE schema_id < 16384 "
        "AND name NOT IN ('guest', 'INFORMATION_SCHEMA', 'sys') ORDER BY name");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FetchNames(fmt::format(
        "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = {} ORDER BY 1",
        SchemaOrDefault(schema)));
  }

  std::vector<SourceColumn> Describe(const std::string& query) override {
    return OdbcDriver::Describe(SafeFromEscapes(query));
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    const std::string sql =
        since
            ? Nest(query, since->columns).Select("*", since->Condition(dialect(), CursorOf(*since)))
            : query;
    Stream(SafeFromEscapes(sql), since, sink);
  }

  // A derived table cannot hold WITH or OPTION, so the query becomes one more table of its own
  // WITH.
  NestedQuery Nest(const std::string& query,
                   const std::vector<SourceColumn>& columns) const override {
    const sql::TsqlParts parts = sql::SplitTsql(query);
    return {fmt::format("WITH {}{}weir_rows({}) AS ({}\n) ", parts.with,
                        parts.with.empty() ? "" : "\n, ", Aliases(columns.size()), parts.body),
            "weir_rows", AliasList(columns.size()), " " + std::string(parts.option)};
  }

  std::string TypeFor(const lang::Type& type) const override { return SqlServerTypeFor(type); }

  // The usual collations ignore case.
  std::string KeyTypeFor(const lang::Type& type) const override {
    return TypeFor(type) +
           (IsOneOf(type.name, "varchar enum") ? " COLLATE Latin1_General_100_BIN2" : "");
  }

  MergeCounts Merge(const TableWrite& write) override {
    const std::unique_ptr<StagedMerge> merge =
        StartSqlServerMerge(write, {[&](const std::string& statement) { Execute(statement); },
                                    [&](const std::string& query) { return FetchRow(query); }});
    merge->Stage([&](const std::string& stage) { Insert(stage, write); });
    MergeCounts counts;
    connection().InTransaction([&] {
      counts = merge->Apply();
      write.before_commit("");
    });
    return counts;
  }

 private:
  Row FetchRow(const std::string& query) {
    OdbcStatement statement(connection());
    statement.Execute(query);
    const size_t columns = statement.Fields().size();
    Row row;
    while (columns > 0 && statement.NextRow()) {
      for (std::string text; row.size() < columns;)
        row.push_back(statement.GetText(row.size(), text) ? std::optional(text) : std::nullopt);
    }
    statement.Finish();
    return row;
  }

  OdbcColumn Map(const OdbcField& field) const override {
    return MapSqlServerType(field, to_write());
  }

  std::vector<std::string> CascadingFrom(const TableWrite& write) override {
    return FetchNames(fmt::format(
        "SELECT name FROM sys.tables WHERE object_id IN (SELECT parent_object_id FROM "
        "sys.foreign_keys WHERE delete_referential_action <> 0 AND is_disabled = 0 AND "
        "referenced_object_id = OBJECT_ID({}))",
        sql::QuoteText(dialect(), sql::QuoteTable(dialect(), write.schema, write.table))));
  }

  void Insert(const std::string& table, const TableWrite& write) override {
    std::map<std::string, std::string> code_pages;
    InsertValues(table, write, [&](const SourceColumn& column, const std::string& value) {
      // The server would put a question mark, or a lookalike, for what a code page lacks.
      if (IsOneOf(column.source_type, "char varchar text") && !IsAscii(value)) {
        std::string& code_page = code_pages[column.name];
        if (code_page.empty()) code_page = CodePageOf(write, column);
        if (!FitsCodePage(value, code_page)) {
          throw JobError(fmt::format("column '{}' is {} in code page {}, which cannot hold '{}'",
                                     column.name, column.source_type, code_page, Head(value, 40)),
                         "make the column nvarchar");
        }
      }
      return SqlServerConstant(column, value);
    });
  }

  std::string CodePageOf(const TableWrite& write, const SourceColumn& column) {
    const std::vector<std::string> found = FetchNames(
        fmt::format("SELECT CAST(COLLATIONPROPERTY(COLLATION_NAME, 'CodePage') AS varchar(10)) "
                    "FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = {} AND TABLE_NAME = {} "
                    "AND COLUMN_NAME = {}",
                    SchemaOrDefault(write.schema), sql::QuoteText(dialect(), write.table),
                    sql::QuoteText(dialect(), column.name)));
    if (!found.empty()) return found[0];
    throw JobError(fmt::format("cannot find the code page of column '{}'", column.name),
                   "name the table's schema, and not a synonym");
  }
};

}  // namespace

std::unique_ptr<Driver> ConnectSqlServer(const Session& session) {
  return std::make_unique<SqlServer>(session);
}

}  // namespace weir::worker
