#include "cli/run_printer.h"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <utility>

#include "base/cancellation.h"
#include "base/text.h"
#include "cli/row_printer.h"
#include "commands/report_json.h"

namespace weir::cli {
namespace {

Style StyleOf(store::NodeStatus status) {
  constexpr std::array kStyles = {Style::kGreen, Style::kCyan, Style::kDim, Style::kRed,
                                  Style::kYellow};
  return kStyles.at(static_cast<size_t>(status));
}

bool HasFailingRows(const store::TestReport& test) {
  return test.failing_rows.value_or(0) > 0;
}

std::string DetailsOfNode(const store::NodeReport& node) {
  std::vector<std::string> parts;
  for (const store::OutputReport& output : node.outputs) {
    if (!output.rows) continue;
    parts.push_back((node.outputs.size() > 1 ? output.name + ": " : "") +
                    Counted(static_cast<uint64_t>(*output.rows), "row"));
  }
  if (!node.exported.empty()) parts.push_back("wrote " + Printable(node.exported));
  if (const auto passed = std::ranges::count(node.tests, 0U, &store::TestReport::failing_rows)) {
    parts.push_back(Counted(static_cast<uint64_t>(passed), "test") + " passed");
  }
  if (node.status == store::NodeStatus::kRan) parts.push_back(Duration(node.milliseconds));
  return Join(parts, ", ");
}

}  // namespace

std::string FormatNode(const store::NodeReport& node, const Terminal& terminal) {
  const std::string details = DetailsOfNode(node);
  std::string text = terminal.Paint(StyleOf(node.status),
                                    PadRight(store::NameOf(node.status), kStatusIndent.size())) +
                     (details.empty() ? Printable(node.id)
                                      : PadRight(Printable(node.id), 16) + " " +
                                            terminal.Paint(Style::kDim, details)) +
                     "\n";
  const auto note = [&](std::string_view level, const std::string& message) {
    const Style style = IsOneOf(level, "info output figure") ? Style::kDim
                        : level == "error"                   ? Style::kRed
                                                             : Style::kYellow;
    text += fmt::format("{}{} {}\n", kStatusIndent, terminal.Paint(style, std::string(level) + ":"),
                        Indented(message, kStatusIndent));
  };
  for (const Message& message : node.messages)
    note(NameOf(message.level),
         message.level == MessageLevel::kFigure ? "it shows in the editor's log" : message.text);
  for (const store::TestReport& test : node.tests) {
    if (!HasFailingRows(test)) continue;
    const uint64_t rows = test.failing_rows.value_or(0);
    note(NameOf(test.severity),
         fmt::format("test '{}' found {}{}", test.name, Counted(rows, "row"),
                     rows > test.sample.rows.size()
                         ? fmt::format("; the first {}", test.sample.rows.size())
                         : ""));
    text += FormatTable(test.sample, terminal, std::string(kStatusIndent) + "  ");
  }
  for (const Diagnostic& error : node.errors) text += FormatDiagnostic(error, terminal);
  return text;
}

void RunPrinter::ClearLine() {
  if (std::exchange(line_drawn_, false)) Terminal::Err().Write("\r\x1b[K");
}

void RunPrinter::NodeEnded(const store::NodeReport& node) {
  ClearLine();
  Terminal::Err().Write(FormatNode(node, Terminal::Err()));
}

void RunPrinter::Working(size_t done, size_t total, const std::vector<std::string>& running) {
  constexpr std::array kSpinner = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
  constexpr int64_t kFrameMilliseconds = 80;
  const Terminal& terminal = Terminal::Err();
  const int64_t now = stopwatch_.Milliseconds();
  if (!terminal.is_live() || (line_drawn_ && now - drawn_at_ < kFrameMilliseconds)) return;
  std::vector<std::string> names;
  for (const std::string& id : running) {
    const std::string name = periods_.contains(id) ? fmt::format("{} ({})", id, periods_[id]) : id;
    if (!Contains(names, name)) names.push_back(name);
  }
  const std::string line =
      fmt::format("{} {}/{}  {}  {}",
                  kSpinner.at(static_cast<size_t>(now / kFrameMilliseconds) % kSpinner.size()),
                  done, total, Duration(now), Join(names, ", "));
  terminal.Write("\r\x1b[K" + terminal.Paint(Style::kCyan, Head(line, terminal.Width() - 1)));
  drawn_at_ = now;
  line_drawn_ = true;
}

// A log has no line to redraw, so it gets a new one now and then.
void RunPrinter::PeriodsDone(const std::string& node, size_t done, size_t total) {
  constexpr int64_t kMillisecondsApart = 5000;
  periods_[node] = WithSeparators(done) + " of " + Counted(total, "period");
  const int64_t now = stopwatch_.Milliseconds();
  if (Terminal::Err().is_live() || now - periods_told_at_ < kMillisecondsApart) return;
  periods_told_at_ = now;
  Terminal::Err().Write(fmt::format("{}{} {}\n", PadRight("running", kStatusIndent.size()),
                                    PadRight(Printable(node), 16), periods_[node]));
}

void RunPrinter::Finish(const exec::RunReport& run) {
  ClearLine();
  for (const store::NodeReport& node : run.nodes) {
    const bool warns =
        std::ranges::any_of(node.tests, HasFailingRows) ||
        std::ranges::count(node.messages, MessageLevel::kWarning, &Message::level) > 0;
    if ((node.status == store::NodeStatus::kBlocked && !run.interrupted) ||
        (node.status == store::NodeStatus::kCached && warns)) {
      NodeEnded(node);
    }
  }
  for (const exec::Drift& drift : run.drift.value_or(std::vector<exec::Drift>())) {
    const Terminal& terminal = Terminal::Err();
    terminal.Write(terminal.Paint(Style::kYellow, PadRight("drift", kStatusIndent.size())) +
                   Printable(drift.Describe()) + "\n");
  }
  PrintDiagnostics(run.problems);
}

int ReportRun(bool as_json, bool is_refresh,
              const std::function<exec::RunReport(exec::Progress&)>& start) {
  CatchInterrupts();
  std::signal(SIGPIPE, SIG_IGN);  // A closed pager must not cost the run its commit.
  const Terminal& out = Terminal::Out();
  RunPrinter printer;
  exec::RunReport run;
  try {
    run = start(printer);
  } catch (const Error& error) {
    run.Add(error);
    if (is_refresh) run.drift.emplace();
    if (as_json) out.Write(commands::ToJson(run) + "\n");
    throw;
  }
  printer.Finish(run);
  if (as_json) {
    out.Write(commands::ToJson(run) + "\n");
  } else {
    const Terminal& err = Terminal::Err();
    if (!run.copied.empty()) err.Write("started from copies: " + Join(run.copied, ", ") + "\n");
    for (const std::string& destination : run.finished)
      err.Write("finished an earlier run's delivery to " + Printable(destination) + "\n");
    if (!run.published.empty()) err.Write("published " + Printable(run.published) + "\n");
    if (run.published.empty() && is_refresh) err.Write("nothing was published\n");
    const std::string verdict =
        run.Succeeded() ? err.Paint(Style::kGreen, "ok")
                        : err.Paint(Style::kRed, run.interrupted ? "interrupted" : "failed");
    err.Write(fmt::format("{}: {} in {}\n", verdict, run.Summary(), Duration(run.milliseconds)));
  }
  if (run.Succeeded()) return 0;
  return static_cast<int>(run.interrupted ? Error::Kind::kInterrupted : Error::Kind::kFailed);
}

}  // namespace weir::cli
