#include <fmt/core.h>

#include "base/cancellation.h"
#include "base/json_text.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/run_printer.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/diff.h"
#include "commands/diff_markdown.h"
#include "commands/flow_session.h"
#include "commands/review/review.h"

namespace weir::cli {
namespace {

struct DiffArguments {
  graph::FlowOptions flow;
  bool json = false;
  std::string output;
  std::vector<std::string> key;
  std::string against;
  std::string format = "text";
  bool fail_on_change = false;
  std::optional<uint64_t> limit;
};

constexpr std::string_view kIndent = "  ";

void Warn(const std::string& message) {
  PrintDiagnostics({{.severity = Severity::kWarning, .message = message}});
}

void PrintHeading(const std::string& heading, size_t shown, uint64_t count) {
  const Terminal& out = Terminal::Out();
  const std::string part =
      shown < count ? fmt::format(" (the first {} of {})", shown, WithSeparators(count)) : "";
  out.Write("\n" + out.Paint(Style::kBold, heading) + out.Paint(Style::kDim, part) + "\n");
}

void PrintSchema(const std::vector<commands::ColumnChange>& changes) {
  if (changes.empty()) return;
  const Terminal& out = Terminal::Out();
  PrintHeading("columns", 0, 0);
  for (const commands::ColumnChange& change : changes) {
    const Style style = change.from.empty() ? Style::kGreen
                        : change.to.empty() ? Style::kRed
                                            : Style::kYellow;
    const char* arrow = style == Style::kYellow ? " -> " : "";
    out.Write(fmt::format("{}{} {}\n", kIndent, out.Paint(style, PadRight(NameOf(change.kind), 8)),
                          Printable(change.column + "  " + change.from + arrow + change.to)));
  }
}

void PrintRows(const std::string& heading, const Rows& rows, uint64_t count) {
  if (rows.rows.empty()) return;
  PrintHeading(heading, rows.rows.size(), count);
  Terminal::Out().Write(FormatTable(rows, Terminal::Out(), kIndent));
}

// Each row before and after, in the key and in the columns that changed in any row.
void PrintChanged(const commands::DataDiff& diff) {
  if (diff.rows.changed == 0) return;
  const std::vector<commands::ChangedRow>& changed = diff.rows.changed_rows;
  Rows table{.columns = {{""}}};
  for (size_t i = 0; i < changed.size(); ++i) table.rows.insert(table.rows.end(), {{"-"}, {"+"}});
  std::vector<std::string> counts;
  for (size_t i = 0; i < diff.shared.size(); ++i) {
    const commands::SharedColumn& column = diff.shared[i];
    const uint64_t count = diff.rows.changed_by_column[i];
    if (count == 0 && !column.is_key) continue;
    const std::string& name = table.columns.emplace_back(diff.after.columns[column.after]).name;
    if (count > 0) counts.push_back(Printable(name) + " in " + Counted(count, "row"));
    for (size_t row = 0; row < changed.size(); ++row) {
      table.rows[2 * row].push_back(changed[row].before[column.before]);
      table.rows[2 * row + 1].push_back(changed[row].after[column.after]);
    }
  }
  PrintHeading("changed: " + Join(counts, ", "), changed.size(),
               changed.empty() ? 0 : diff.rows.changed);
  if (!changed.empty()) Terminal::Out().Write(FormatTable(table, Terminal::Out(), kIndent));
}

void PrintDiff(const commands::DataDiff& diff) {
  const bool has_key = diff.HasKey();
  const Terminal& out = Terminal::Out();
  const commands::RowChanges& rows = diff.rows;
  if (!diff.stale.empty()) Warn(fmt::format("'{}' is stale: {}", diff.node, diff.stale));
  if (rows.duplicate_keys_before + rows.duplicate_keys_after > 0) {
    Warn(fmt::format("the key is not unique ({} before, {} now); such rows are paired in order",
                     Counted(rows.duplicate_keys_before, "repeated value"),
                     WithSeparators(rows.duplicate_keys_after)));
  }
  out.Write(fmt::format(
      "{} against {}: {}\n",
      out.Paint(Style::kBold, Printable(commands::OutputName(diff.node, diff.output))),
      diff.against.empty() ? "its previous result" : Printable(diff.against),
      diff.IsEmpty() ? "no differences in " + Counted(diff.after.rows, "row")
                     : fmt::format("{} added, {} removed, {}{} unchanged",
                                   WithSeparators(rows.added), WithSeparators(rows.removed),
                                   has_key ? WithSeparators(rows.changed) + " changed, " : "",
                                   WithSeparators(diff.unchanged()))));
  PrintSchema(diff.schema);
  PrintRows("added", {diff.after.columns, rows.added_rows}, rows.added);
  PrintRows("removed", {diff.before.columns, rows.removed_rows}, rows.removed);
  PrintChanged(diff);
  if (!has_key && rows.added > 0 && rows.removed > 0)
    out.Write("\n" + out.Paint(Style::kDim, "(--key tells changed rows from the others)") + "\n");
}

void PrintSummary(const commands::FlowDiff& all) {
  const Terminal& out = Terminal::Out();
  if (!all.stale.empty()) {
    Warn(fmt::format("{} stale, such as '{}'; these are the results of the last run",
                     Counted(all.stale.size(), "node") + (all.stale.size() == 1 ? " is" : " are"),
                     all.stale[0]));
  }
  Rows table{.columns = {{"output"},
                         {"before", "BIGINT"},
                         {"now", "BIGINT"},
                         {"added", "BIGINT"},
                         {"removed", "BIGINT"},
                         {"columns"}}};
  const bool has_keys = std::ranges::any_of(all.changed, &commands::DataDiff::HasKey);
  if (has_keys) table.columns.insert(table.columns.end() - 1, {"changed", "BIGINT"});
  for (const commands::DataDiff& diff : all.changed) {
    std::vector<std::string> columns;
    for (const commands::ColumnChange& change : diff.schema)
      columns.push_back(fmt::format("{} {}", change.column, NameOf(change.kind)));
    table.rows.push_back({commands::OutputName(diff.node, diff.output),
                          WithSeparators(diff.before.rows), WithSeparators(diff.after.rows),
                          WithSeparators(diff.rows.added), WithSeparators(diff.rows.removed),
                          Join(columns, ", ")});
    Row& row = table.rows.back();
    if (has_keys) row.insert(row.end() - 1, diff.HasKey() ? WithSeparators(diff.rows.changed) : "");
  }
  if (!table.rows.empty()) out.Write(FormatTable(table, out));
  for (const commands::LoneOutput& lone : all.lone) {
    out.Write(
        out.Paint(lone.is_new ? Style::kGreen : Style::kRed, lone.is_new ? "new: " : "gone: ") +
        Printable(commands::OutputName(lone.node, lone.output)) + ", " + Counted(lone.rows, "row") +
        "\n");
  }
  for (const commands::Uncompared& other : all.uncompared) {
    out.Write(out.Paint(Style::kYellow, "not compared: ") +
              Printable(commands::OutputName(other.node, other.output) + ": " + other.reason) +
              "\n");
  }
  if (all.IsEmpty()) out.Write("no differences\n");
}

// Only the line that is redrawn, since what went wrong is in the diff.
class ReviewProgress : public RunPrinter {
 public:
  void NodeEnded(const store::NodeReport& /*node*/) override {}
};

// These two return whether anything differs.
bool DiffAll(commands::FlowSession& session, commands::DiffRequest request,
             const std::string& format) {
  if (format == "text") request.samples = 0;
  const commands::FlowDiff all = [&] {
    ReviewProgress progress;
    return commands::IsReview(request.against)
               ? commands::ReviewFlow(session, request, progress)
               : commands::DiffFlow(session, request.against, request.samples);
  }();
  if (format == "json") PrintLine(Dump(commands::ToJson(all)));
  if (format == "markdown") Terminal::Out().Write(commands::ToMarkdown(all, request.against));
  if (format == "text") PrintSummary(all);
  return !all.IsEmpty();
}

bool DiffOne(commands::FlowSession& session, const commands::DiffRequest& request,
             const std::string& format) {
  const commands::DataDiff diff = [&] {
    ReviewProgress progress;
    return commands::IsReview(request.against) ? commands::ReviewOutput(session, request, progress)
                                               : commands::DiffOutput(session, request);
  }();
  commands::FlowDiff all;
  if (!diff.IsEmpty()) all.changed = {diff};
  if (format == "json") PrintLine(Dump(commands::ToJson(diff)));
  if (format == "markdown") Terminal::Out().Write(commands::ToMarkdown(all, request.against));
  if (format == "text") PrintDiff(diff);
  return !diff.IsEmpty();
}

int DiffCommand(const DiffArguments& arguments) {
  CatchInterrupts();
  commands::FlowSession session({.flow = arguments.flow});
  const std::string& subject = arguments.output;
  const size_t dot = std::min(subject.find('.'), subject.size());
  commands::DiffRequest request{subject.substr(0, dot),
                                subject.substr(std::min(dot + 1, subject.size())), arguments.key,
                                arguments.against};
  request.samples = arguments.limit.value_or(request.samples);
  request.parameters = arguments.flow.parameters;
  const std::string format = arguments.json ? "json" : arguments.format;
  const auto has_result = [](const std::optional<store::Result>& it) { return it.has_value(); };
  if (arguments.fail_on_change && !commands::IsReview(request.against) &&
      std::ranges::none_of(session.services.last(), has_result))
    throw Error::Failed("nothing has run yet, so there is nothing to compare",
                        "run it first, or compare with --against git:REF");
  const bool differs =
      subject.empty() ? DiffAll(session, request, format) : DiffOne(session, request, format);
  return differs && arguments.fail_on_change ? static_cast<int>(Error::Kind::kFailed) : 0;
}

}  // namespace

void AddDiffCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("diff", "Compare a node's result with the one before");
  auto& arguments = command.Runs<DiffArguments>(DiffCommand);
  AddFlowOptions(command, arguments.flow);
  AddJson(command, arguments.json);
  const CommandOption node =
      command.Option("NODE", arguments.output, "NODE or NODE.OUTPUT (default: every changed one)");
  command.Option("--key", arguments.key, "Match rows by these columns")
      .CommaSeparated()
      .Needs(node)
      .ValueName("COLUMNS");
  command
      .Option("--against", arguments.against,
              "Compare with this environment, git:REF or published file instead")
      .ValueName("WHAT");
  command.Option("--format", arguments.format, "How to print it (default: text)")
      .OneOf({"text", "markdown", "json"})
      .Excludes(command.Find("--json"));
  command.Flag("--fail-on-change", arguments.fail_on_change,
               "Exit with 1 if anything differs, or could not be compared");
  AddLimit(command, arguments.limit, "Sample rows of each kind (default: 5)");
  command.CompleteWithNodes();
}

}  // namespace weir::cli
