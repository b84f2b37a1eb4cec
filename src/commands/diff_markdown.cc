#include "commands/diff_markdown.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "commands/markup.h"
#include "ide/markdown.h"

namespace weir::commands {
namespace {

// GitHub takes a comment of at most 65,536 characters.
constexpr size_t kLongestMarkdown = 60'000;
constexpr size_t kMostShownColumns = 12;

// In code, so that it neither formats, nor links, nor mentions anyone.
std::string CellOf(const std::optional<std::string>& text) {
  constexpr size_t kLongest = 80;
  if (!text) return "*NULL*";
  if (text->empty()) return "*empty*";
  const std::string_view head = Head(*text, kLongest);
  return ReplaceAll(ide::CodeSpan(head), "|", "\\|") + (head.size() < text->size() ? "…" : "");
}

std::string TableLine(const std::vector<std::string>& cells) {
  return "| " + Join(cells, " | ") + " |\n";
}

std::string TableHead(const std::vector<std::string>& names) {
  return TableLine(names) + TableLine(std::vector<std::string>(names.size(), "---"));
}

std::string SummaryLine(const DataDiff& diff) {
  std::vector<std::string> columns;
  for (const ColumnChange& change : diff.schema) {
    const bool has_both = !change.from.empty() && !change.to.empty();
    columns.push_back(
        fmt::format("{} {}{}", CellOf(change.column), NameOf(change.kind),
                    has_both ? " from " + CellOf(change.from) + " to " + CellOf(change.to) : ""));
  }
  return TableLine({CellOf(OutputName(diff.node, diff.output)), WithSeparators(diff.before.rows),
                    WithSeparators(diff.after.rows), WithSeparators(diff.rows.added),
                    WithSeparators(diff.rows.removed),
                    diff.HasKey() ? WithSeparators(diff.rows.changed) : "", Join(columns, ", ")});
}

std::string SampleTable(const char* title, const std::vector<Column>& columns,
                        const std::vector<Row>& rows, uint64_t count) {
  if (rows.empty()) return {};
  const size_t shown = std::min(columns.size(), kMostShownColumns);
  std::vector<std::string> cells;
  for (size_t i = 0; i < shown; ++i) cells.push_back(CellOf(columns[i].name));
  std::string text =
      fmt::format("\n{}, {} of {}{}:\n\n{}", title, rows.size(), WithSeparators(count),
                  shown < columns.size() ? fmt::format(", in the first {} columns", shown) : "",
                  TableHead(cells));
  for (const Row& row : rows) {
    for (size_t i = 0; i < shown; ++i) cells[i] = CellOf(row[i]);
    text += TableLine(cells);
  }
  return text;
}

// The key, and the columns that changed in any row.
std::string ChangedTable(const DataDiff& diff) {
  if (diff.rows.changed_rows.empty()) return {};
  std::vector<SharedColumn> columns;
  std::vector<std::string> cells;
  for (size_t i = 0; i < diff.shared.size(); ++i) {
    const SharedColumn& column = diff.shared[i];
    if (!column.is_key &&
        (diff.rows.changed_by_column[i] == 0 || columns.size() >= kMostShownColumns))
      continue;
    columns.push_back(column);
    cells.push_back(CellOf(diff.after.columns[column.after].name));
  }
  std::string text = fmt::format("\nChanged, {} of {}:\n\n{}", diff.rows.changed_rows.size(),
                                 WithSeparators(diff.rows.changed), TableHead(cells));
  for (const ChangedRow& row : diff.rows.changed_rows) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::optional<std::string>& before = row.before[columns[i].before];
      const std::optional<std::string>& now = row.after[columns[i].after];
      cells[i] = before == now ? CellOf(now) : CellOf(before) + " → " + CellOf(now);
    }
    text += TableLine(cells);
  }
  return text;
}

std::string SamplesOf(const DataDiff& diff) {
  const std::string tables =
      ChangedTable(diff) +
      SampleTable("Added", diff.after.columns, diff.rows.added_rows, diff.rows.added) +
      SampleTable("Removed", diff.before.columns, diff.rows.removed_rows, diff.rows.removed);
  if (tables.empty()) return {};
  return fmt::format("\n<details><summary>{}</summary>\n{}\n</details>\n",
                     EscapeMarkup(OutputName(diff.node, diff.output)), tables);
}

}  // namespace

std::string ToMarkdown(const FlowDiff& diff, const std::string& against) {
  std::string text = fmt::format("### Data against {}\n\n",
                                 against.empty() ? "the previous results" : ide::CodeSpan(against));
  if (diff.IsEmpty()) return text + "No differences.\n";
  if (!diff.changed.empty() || !diff.lone.empty())
    text += TableHead({"Output", "Before", "Now", "Added", "Removed", "Changed", "Columns"});
  for (const DataDiff& changed : diff.changed) text += SummaryLine(changed);
  for (const LoneOutput& lone : diff.lone) {
    const std::string rows = WithSeparators(lone.rows);
    const std::string name = CellOf(OutputName(lone.node, lone.output));
    text += lone.is_new ? TableLine({name + " (new)", "", rows, rows, "", "", ""})
                        : TableLine({name + " (gone)", rows, "", "", rows, "", ""});
  }
  if (!diff.uncompared.empty()) text += "\nNot compared:\n\n";
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Uncompared& other : diff.uncompared)
    by_reason[other.reason].push_back(ide::CodeSpan(OutputName(other.node, other.output)));
  for (const auto& [reason, names] : by_reason)
    text += fmt::format("- {}: {}\n", Join(names, ", "), ide::CodeSpan(reason));
  for (const DataDiff& changed : diff.changed) {
    const std::string samples = SamplesOf(changed);
    if (text.size() + samples.size() > kLongestMarkdown)
      return text + "\nThe rows of further outputs are left out.\n";
    text += samples;
  }
  return text;
}

}  // namespace weir::commands
