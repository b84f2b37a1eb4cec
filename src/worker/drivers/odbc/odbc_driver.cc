#include "worker/drivers/odbc/odbc_driver.h"

#include <set>

#include "base/text.h"
#include "worker/drivers/mapping.h"

namespace weir::worker {

std::vector<SourceColumn> OdbcDriver::Describe(const std::string& query) {
  return ColumnsOf(MapAll(FieldsOf(query)));
}

void OdbcDriver::Execute(const std::string& statement) {
  OdbcStatement request(*connection_);
  request.Execute(statement);
  request.Finish();
}

void OdbcDriver::Write(const TableWrite& write) {
  const std::string table = sql::QuoteTable(dialect(), write.schema, write.table);
  if (write.mode == sql::WriteMode::kReplace) RefuseCascades(write, CascadingFrom(write));
  connection_->InTransaction([&] {
    // Not TRUNCATE, which commits in some databases.
    if (write.mode == sql::WriteMode::kReplace) Execute("DELETE FROM " + table);
    Insert(table, write);
    write.before_commit("");
  });
}

std::vector<OdbcField> OdbcDriver::FieldsOf(const std::string& query) {
  OdbcStatement statement(*connection_);
  statement.Prepare(query);
  return statement.Fields();
}

void OdbcDriver::Stream(const std::string& query, const std::optional<Since>& since, RowSink& sink,
                        const std::vector<OdbcField>& described) {
  OdbcStatement statement(*connection_);
  statement.LimitRows(sink.wanted());
  statement.Execute(query);
  std::vector<OdbcField> fields = statement.Fields();
  if (fields.empty()) statement.Finish();  // An error may follow, which says more.
  for (size_t i = 0; i < std::min(fields.size(), described.size()); ++i) {
    const bool is_decimal = fields[i].code == SQL_DECIMAL || fields[i].code == SQL_NUMERIC;
    if (!is_decimal || described[i].code != fields[i].code) continue;
    fields[i].size = described[i].size;
    fields[i].digits = described[i].digits;
  }
  std::vector<OdbcColumn> mapped = MapAll(fields);
  if (since) {
    const auto is_same = [](const OdbcColumn& now, const SourceColumn& before) {
      return now.column.type == before.type && now.column.wire == before.wire;
    };
    if (!std::ranges::equal(mapped, since->columns, is_same)) {
      throw JobError("the query's columns changed while it was being read", "try again");
    }
    for (size_t i = 0; i < mapped.size(); ++i) mapped[i].column = since->columns[i];
  }
  sink.Begin(ColumnsOf(mapped));
  ReadRows(statement, mapped, sink);
}

std::vector<OdbcColumn> OdbcDriver::MapAll(const std::vector<OdbcField>& fields) const {
  if (fields.empty()) throw JobError("the query returns no columns");
  std::vector<OdbcColumn> mapped;
  for (const OdbcField& field : fields) {
    SourceColumn& column = mapped.emplace_back(Map(field)).column;
    const bool is_bounded = field.code == SQL_CHAR || field.code == SQL_VARCHAR ||
                            field.code == SQL_WCHAR || field.code == SQL_WVARCHAR;
    if (is_bounded && field.size > 0) column.length = field.size;
  }
  return mapped;
}

bool AreNamedApart(const std::vector<SourceColumn>& columns) {
  std::set<std::string> names = {""};
  for (const SourceColumn& column : columns) names.insert(Lower(column.name));
  return names.size() == columns.size() + 1;
}

}  // namespace weir::worker
