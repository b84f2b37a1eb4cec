#include "cli/commands.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "cli/row_printer.h"
#include "cli/run_printer.h"
#include "cli/terminal.h"
#include "commands/check_flow.h"
#include "commands/flow_status.h"
#include "commands/housekeeping.h"
#include "commands/read_results.h"
#include "commands/templates.h"

namespace weir {
namespace {

void PrintLine(const std::string& line) {
  Terminal::Out().Write(line + "\n");
}

std::string LocalTime(int64_t unix_milliseconds) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::localtime(unix_milliseconds / 1000));
}

std::string TemplateJson(const TemplateInfo& info) {
  const auto strings = [](std::vector<std::string> texts) {
    for (std::string& text : texts) text = JsonString(text);
    return Join(texts, ",");
  };
  std::vector<std::string> parameters;
  for (const TemplateInfo::Setting& setting : info.parameters) {
    parameters.push_back(fmt::format(R"({{"name":{},"type":{},"required":{}}})",
                                     JsonString(setting.name), JsonString(setting.type),
                                     setting.required));
  }
  return fmt::format(
      R"({{"name":{},"label":{},"description":{},"built_in":{},"inputs":[{}],"params":[{}],"outputs":[{}]}})",
      JsonString(info.name), JsonString(info.label), JsonString(info.description), info.built_in,
      strings(info.inputs), Join(parameters, ","), strings(info.outputs));
}

void PrintRun(const RunRecord& run) {
  const Terminal& out = Terminal::Out();
  PrintLine(out.Paint(
      Style::kBold,
      fmt::format("run {} in {} at {}: {} ({}) in {}", run.id, run.flow_id.environment,
                  LocalTime(run.started), run.status, run.summary, Duration(run.milliseconds))));
  for (const RunNodeRecord& node : run.nodes) {
    out.Write("\n" + FormatNode(NodeReportFromJson(node.report), out));
    if (!node.sql.empty()) out.Write("    " + Indented(node.sql, "    "));
  }
}

void PrintRuns(const std::vector<RunRecord>& runs) {
  Rows table{.columns = {
                 {"run", "BIGINT"}, {"started"}, {"environment"}, {"status"}, {"time"}, {"nodes"}}};
  for (const RunRecord& run : runs) {
    table.rows.push_back({std::to_string(run.id), LocalTime(run.started), run.flow_id.environment,
                          run.status, Duration(run.milliseconds), run.summary});
  }
  Terminal::Out().Write(runs.empty() ? "no runs yet\n" : FormatTable(table, Terminal::Out()));
}

}  // namespace

Store::WaitNotice WaitNoticeFor(const Invocation& invocation) {
  return [no_wait = invocation.no_wait](const std::string& holder) {
    if (no_wait) throw Error::Refused("the project is in use by " + holder);
    Terminal::Err().Write("waiting for " + holder + " to finish\n");
  };
}

int InitCommand(const Invocation& invocation) {
  const std::string folder = invocation.subject.empty() ? "." : invocation.subject;
  for (const std::string& path : InitProject(folder)) PrintLine("wrote " + Printable(path));
  PrintLine(fmt::format("\nNext: {}weir run && weir show revenue",
                        folder == "." ? "" : "cd " + Printable(folder) + " && "));
  return 0;
}

int CheckCommand(const Invocation& invocation) {
  FlowCheck checked;
  try {
    checked = CheckFlow(invocation.flow);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kRefused) throw;
    checked.problems = error.diagnostics();
  }
  const std::vector<Diagnostic>& problems = checked.problems;
  const auto errors =
      static_cast<uint64_t>(std::ranges::count(problems, Severity::kError, &Diagnostic::severity));
  if (invocation.json) {
    std::vector<std::string> gaps;
    gaps.reserve(checked.gaps.size());
    for (const auto& [node, reason] : checked.gaps)
      gaps.push_back(
          fmt::format(R"({{"id":{},"reason":{}}})", JsonString(node), JsonString(reason)));
    PrintLine(
        fmt::format(R"({{"problems":{},"unchecked":[{}]}})", ToJson(problems), Join(gaps, ",")));
  } else {
    PrintDiagnostics(problems);
    for (const auto& [node, reason] : checked.gaps) {
      Terminal::Err().Write(fmt::format(
          "note: the columns of '{}' are not known before a run: {}\n", node, Printable(reason)));
    }
    PrintLine(problems.empty()
                  ? "no problems"
                  : Counted(errors, "error") + ", " + Counted(problems.size() - errors, "warning"));
  }
  return errors == 0 ? 0 : static_cast<int>(Error::Kind::kRefused);
}

int StatusCommand(const Invocation& invocation) {
  constexpr std::array kNames = {"valid", "stale", "new"};
  constexpr std::array kStyles = {Style::kGreen, Style::kYellow, Style::kCyan};
  std::vector<std::string> objects;
  const FlowFreshness status = FlowStatus(invocation.flow);
  for (const Freshness& node : status.nodes) {
    const auto state = static_cast<size_t>(node.state);
    if (invocation.json) {
      objects.push_back(fmt::format(R"({{"id":{},"status":"{}","reason":{}}})", JsonString(node.id),
                                    kNames.at(state), JsonString(node.reason)));
    } else {
      const bool stale = node.state == Freshness::State::kStale;
      PrintLine(Terminal::Out().Paint(kStyles.at(state), PadRight(kNames.at(state), 7)) +
                (stale ? PadRight(node.id, 16) + " " + Printable(node.reason) : node.id));
    }
  }
  std::vector<std::string> undelivered;
  for (const std::string& destination : status.undelivered)
    undelivered.push_back(invocation.json ? JsonString(destination) : Printable(destination));
  if (invocation.json) {
    PrintLine(fmt::format(
        R"({{"nodes":[{}]{}}})", Join(objects, ","),
        undelivered.empty() ? "" : R"(,"undelivered":[)" + Join(undelivered, ",") + "]"));
  } else if (!undelivered.empty()) {
    PrintLine("still to deliver, by the next run: " + Join(undelivered, ", "));
  }
  return 0;
}

int ShowCommand(const Invocation& invocation) {
  RowPrinter printer(invocation.format, invocation.limit);
  ShowOutput(invocation.flow, invocation.subject, printer.MakeReader());
  printer.Finish();
  return 0;
}

int QueryCommand(const Invocation& invocation) {
  RowPrinter printer(invocation.format, invocation.limit);
  if (invocation.database.empty()) {
    QueryResults(invocation.flow, invocation.subject, printer.MakeReader());
  } else {
    QueryDatabase(invocation.database, invocation.subject, printer.MakeReader());
  }
  printer.Finish();
  return 0;
}

int CompileCommand(const Invocation& invocation) {
  Terminal::Out().Write(CompileNode(invocation.flow, invocation.subject));
  return 0;
}

int LogCommand(const Invocation& invocation) {
  if (!invocation.subject.empty()) {
    const RunRecord run = ReadRun(invocation.flow, invocation.subject);
    invocation.json ? PrintLine(ToJson(run, true)) : PrintRun(run);
    return 0;
  }
  constexpr uint64_t kRuns = 20;
  const std::vector<RunRecord> runs =
      RunHistory(invocation.flow, static_cast<int64_t>(invocation.limit.value_or(kRuns)));
  std::vector<std::string> objects;
  objects.reserve(runs.size());
  for (const RunRecord& run : runs) objects.push_back(ToJson(run, false));
  invocation.json ? PrintLine(R"({"runs":[)" + Join(objects, ",") + "]}") : PrintRuns(runs);
  return 0;
}

int TemplatesCommand(const Invocation& invocation) {
  const std::vector<TemplateInfo> templates =
      ListTemplates(invocation.flow.path, invocation.subject);
  Rows table{.columns = {{"template"}, {"label"}, {"description"}}};
  std::vector<std::string> objects;
  for (const TemplateInfo& info : templates) {
    table.rows.push_back(
        {info.name, info.label + (info.built_in ? "" : " (project)"), info.description});
    objects.push_back(TemplateJson(info));
  }
  Terminal::Out().Write(invocation.json ? R"({"templates":[)" + Join(objects, ",") + "]}\n"
                        : invocation.subject.empty() ? FormatTable(table, Terminal::Out())
                                                     : templates[0].text);
  return 0;
}

int GcCommand(const Invocation& invocation) {
  const Freed freed = FreeUnusedResults(invocation.flow, WaitNoticeFor(invocation));
  PrintLine(fmt::format("freed {}, {:.1f} MB", Counted(freed.files, "result"),
                        static_cast<double>(freed.bytes) / 1e6));
  if (freed.tables > 0) PrintLine("dropped " + Counted(freed.tables, "working table"));
  return 0;
}

}  // namespace weir
