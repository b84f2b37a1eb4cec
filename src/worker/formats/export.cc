#include "worker/formats/export.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "sql/tokens.h"
#include "worker/formats/exact_parquet.h"
#include "worker/formats/strict_json.h"
#include "worker/formats/xlsx_writer.h"

namespace weir::worker {
namespace {

// A spreadsheet takes text that starts so for a formula, unless a quote comes first.
Statement WithoutFormulas(Connection& connection, const Statement& query) {
  std::vector<std::string> values;
  for (const Column& column : connection.Describe(query)) {
    std::string value = "t." + lang::QuoteName(column.name);
    if (IsOneOf(lang::ParseType(column.type).name, "varchar enum json blob union variant")) {
      value = fmt::format(
          "CASE WHEN regexp_matches({0}, '^(\\s*[=+@-]|[\\t\\r])') AND NOT regexp_full_match({0}, "
          "'-[0-9]*([.,][0-9]+)?') THEN '''' || {0} ELSE {0} END",
          "CAST(" + value + " AS VARCHAR)");
    }
    const bool is_formula =
        column.name.find_first_of("=+@-\t\r") == column.name.find_first_not_of(' ');
    values.push_back(value + " AS " + lang::QuoteName((is_formula ? "'" : "") + column.name));
  }
  return query.Within("SELECT " + Join(values, ", ") + " FROM ", " t");
}

Statement WithoutBareNaN(Connection& connection, const Statement& query) {
  const auto may_be_nan = [](const lang::Type& type) {
    return IsOneOf(type.name, "float double json variant");
  };
  std::vector<std::string> replaced;
  for (const Column& column : connection.Describe(query)) {
    const std::string name = lang::QuoteName(column.name);
    if (lang::FindType(lang::ParseType(column.type), may_be_nan) != nullptr)
      replaced.push_back(fmt::format("CAST({} AS JSON) AS {}", StrictJsonSql(name), name));
  }
  return replaced.empty() ? query
                          : query.Within("SELECT * REPLACE (" + Join(replaced, ", ") + ") FROM ");
}

}  // namespace

protocol::TaskResult WriteExport(Connection& connection, const Statement& query,
                                 const protocol::Task& task, std::vector<SheetQuery> sheets) {
  MakeFolders(FolderOf(task.path));
  const std::string format = lang::FormatOfCopy(task.options, task.path);
  if (format == "xlsx") {
    sheets.push_back({query, lang::ReadSheetOptions(task.options)});
    return WriteXlsx(connection, sheets, task.path);
  }
  protocol::TaskResult result;
  if (format == "parquet") {
    const WrittenParquet written =
        WriteParquet(connection, query, false, task.path,
                     task.options.empty() ? "FORMAT PARQUET" : task.options + "\n");
    result.rows = written.rows;
    for (const Column& column : written.written_as_text) {
      result.messages.push_back(
          {MessageLevel::kInfo,
           fmt::format("column '{}' is written as text, since Parquet has no exact {}", column.name,
                       column.type)});
    }
    return result;
  }
  const std::string options = task.options.empty() ? "" : " (" + task.options + "\n)";
  const Statement rows = IsOneOf(format, "json jsonl ndjson") ? WithoutBareNaN(connection, query)
                         : task.for_spreadsheet               ? WithoutFormulas(connection, query)
                                                              : query;
  result.rows =
      connection.Execute(rows.Within("COPY ", " TO " + lang::QuoteText(task.path) + options));
  return result;
}

}  // namespace weir::worker
