#include "cli/row_printer.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "protocol/schema.h"

namespace weir::cli {
namespace {

constexpr uint64_t kTableRows = 50;
constexpr size_t kWidestCell = 80;

// An empty string is quoted, so that it differs from NULL.
std::string CsvLine(const Row& row) {
  std::string line;
  for (const std::optional<std::string>& value : row) {
    if (value && (value->empty() || value->find_first_of(",\"\r\n") != std::string::npos)) {
      line += '"' + ReplaceAll(*value, "\"", "\"\"") + '"';
    } else if (value) {
      line += *value;
    }
    line += &value == &row.back() ? '\n' : ',';
  }
  return line;
}

std::string CellText(const std::optional<std::string>& value) {
  std::string text = Printable(value.value_or("NULL"));
  return CountCharacters(text) > kWidestCell ? std::string(Head(text, kWidestCell - 1)) + "…"
                                             : text;
}

}  // namespace

std::string JsonString(std::string_view text) {
  return Dump(text);
}

std::string FormatTable(const Rows& table, const Terminal& terminal, std::string_view indent) {
  std::vector<size_t> widths;
  Row names;
  Row rules;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    size_t width = CountCharacters(CellText(names.emplace_back(table.columns[i].name)));
    for (const Row& row : table.rows) width = std::max(width, CountCharacters(CellText(row[i])));
    widths.push_back(width);
    rules.emplace_back(std::string(width, '-'));
  }
  const auto line = [&](const Row& row, Style style) {
    std::string text(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = CellText(row[i]);
      const std::string gap(widths[i] - CountCharacters(cell), ' ');
      const std::string painted = terminal.Paint(row[i] ? style : Style::kDim, cell);
      text += (i > 0 ? "  " : "") +
              (protocol::IsNumeric(table.columns[i]) ? gap + painted : painted + gap);
    }
    return text.erase(text.find_last_not_of(' ') + 1) + "\n";
  };
  std::string text = line(names, Style::kBold) + line(rules, Style::kDim);
  for (const Row& row : table.rows) text += line(row, Style::kPlain);
  return text;
}

void PrintJsonOrTable(bool as_json, const nlohmann::ordered_json& json, const Rows& table) {
  const Terminal& out = Terminal::Out();
  out.Write(as_json ? Dump(json) + "\n" : FormatTable(table, out));
}

RowPrinter::RowPrinter(std::string format, std::optional<uint64_t> limit)
    : format_(std::move(format)), limit_(format_ == "table" ? limit.value_or(kTableRows) : limit) {}

commands::Reader RowPrinter::MakeReader() {
  return {
      // One row more tells a table that it is cut short.
      .limit = format_ == "table" ? limit_.value_or(0) + 1 : limit_,
      .as_json = format_ == "json",
      .on_rows = [this](Rows batch) { Print(std::move(batch)); },
      .on_stale =
          [](const std::string& notice) {
            PrintDiagnostics({{.severity = Severity::kWarning, .message = notice}});
          },
  };
}

void RowPrinter::Print(Rows batch) {
  std::string text;
  if (!batch.columns.empty()) {
    held_.columns = std::move(batch.columns);
    Row header;
    for (Column& column : held_.columns) {
      header.emplace_back(column.name);
      if (format_ == "json") column.name = JsonString(column.name);
    }
    if (format_ == "csv") text = CsvLine(header);
  }
  for (Row& row : batch.rows) {
    if (format_ == "table") {
      held_.rows.push_back(std::move(row));
    } else if (format_ == "csv") {
      text += CsvLine(row);
    } else {
      text += printed_++ == 0 ? "[\n{" : ",\n{";
      for (size_t i = 0; i < row.size(); ++i) {
        text += fmt::format("{}{}:{}", i > 0 ? "," : "", held_.columns[i].name,
                            row[i].value_or("null"));
      }
      text += '}';
    }
  }
  Terminal::Out().Write(text);
}

void RowPrinter::Finish() {
  const Terminal& out = Terminal::Out();
  if (format_ == "json") out.Write(printed_ == 0 ? "[]\n" : "\n]\n");
  if (format_ != "table") return;
  const bool cut = held_.rows.size() > limit_;
  if (cut) held_.rows.pop_back();
  out.Write(FormatTable(held_, out));
  const std::string count = Counted(held_.rows.size(), "row");
  out.Write(out.Paint(Style::kDim, cut ? "(the first " + count + "; see more with --limit)"
                                       : "(" + count + ")") +
            "\n");
}

}  // namespace weir::cli
