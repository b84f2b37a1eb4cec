// Every text that is not this file's own goes through EscapeMarkup. The page's policy is a second
// line: it allows no script and no request.

#include "commands/report/report_page.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"
#include "commands/markup.h"
#include "commands/report/graph_drawing.h"
#include "commands/report/page_style.h"
#include "protocol/schema.h"

namespace weir::commands {
namespace {

constexpr const char* kPage = R"html(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} in {environment}</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>{title}</h1>
{header}</header>
<main>
{main}</main>
<footer class="muted">Written by Weir {version} on {written}</footer>
</body>
</html>
)html";

std::string Utc(int64_t unix_milliseconds) {
  return fmt::format("{:%F %R} UTC", fmt::gmtime(unix_milliseconds / 1000));
}

std::string BadgeHtml(std::string_view kind, std::string_view text) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", EscapeMarkup(kind), EscapeMarkup(text));
}

// Nothing for no text.
std::string Paragraph(std::string_view style, const std::string& text) {
  return text.empty() ? "" : fmt::format("<p class=\"{}\">{}</p>\n", style, EscapeMarkup(text));
}

std::string Listed(std::string_view heading, const std::string& items) {
  return items.empty() ? "" : fmt::format("<h3>{}</h3>\n<ul>\n{}</ul>\n", heading, items);
}

std::string Table(const Rows& table) {
  std::string html = R"(<div class="rows" tabindex="0"><table><thead><tr>)";
  std::vector<const char*> alignments;
  for (const Column& column : table.columns) {
    alignments.push_back(protocol::IsNumeric(column) ? R"( class="number")" : "");
    html += fmt::format("<th{}>{}<span>{}</span></th>", alignments.back(),
                        EscapeMarkup(column.name), EscapeMarkup(column.type));
  }
  html += "</tr></thead><tbody>\n";
  for (const Row& row : table.rows) {
    html += "<tr>";
    for (size_t i = 0; i < std::min(row.size(), alignments.size()); ++i)
      html += fmt::format("<td{}>{}</td>", alignments[i],
                          row[i] ? EscapeMarkup(*row[i]) : "<i>NULL</i>");
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string DescriptionsPart(const ColumnDescriptions& descriptions) {
  std::string items;
  for (const auto& [column, text, from] : descriptions) {
    items += fmt::format("<li><code>{}</code><p>{} <span class=\"muted\">{}</span></p></li>\n",
                         EscapeMarkup(column), EscapeMarkup(text),
                         EscapeMarkup(from.empty() ? "" : "from " + from));
  }
  return Listed("Columns", items);
}

std::string OutputPart(const ReportedOutput& output, bool is_outdated) {
  const size_t shown = output.first.rows.size();
  std::string size = "fused, so its rows were not counted";
  if (output.count) {
    const auto count = static_cast<uint64_t>(*output.count);
    size = (shown > 0 && shown < count ? fmt::format("the first {} of ", shown) : "") +
           Counted(count, "row");
  }
  if (is_outdated) size += ", from its last good run";
  return fmt::format("<h3>Output{} <span>{}</span></h3>\n{}{}",
                     output.name == "default" ? "" : " " + EscapeMarkup(output.name), size,
                     output.unread.empty()
                         ? Table(output.first)
                         : Paragraph("muted", "Its rows cannot be shown: " + output.unread),
                     DescriptionsPart(output.descriptions));
}

std::string ErrorItems(const std::vector<Diagnostic>& errors) {
  std::string html;
  for (const Diagnostic& error : errors) {
    const std::string where =
        error.line == 0 ? ""
                        : fmt::format("<code>{}:{}</code> ", EscapeMarkup(error.file), error.line);
    html += fmt::format("<li>{}<div><p>{}{}</p>{}</div></li>\n", BadgeHtml("error", "error"), where,
                        EscapeMarkup(error.message), Paragraph("muted", error.hint));
  }
  return html;
}

std::string TestItems(const std::vector<store::TestReport>& tests) {
  std::string html;
  for (const store::TestReport& test : tests) {
    const bool only_warns = test.failing_rows && test.severity == Severity::kWarning;
    const char* verdict = test.failing_rows == 0U ? "passed" : only_warns ? "warning" : "failed";
    std::string detail = test.failing_rows ? "" : "could not run";
    if (test.failing_rows > 0U) detail = "found " + Counted(*test.failing_rows, "row");
    html += fmt::format("<li>{}<p>{} <span class=\"muted\">{}</span></p>{}</li>\n",
                        BadgeHtml(verdict, verdict), EscapeMarkup(test.name), detail,
                        test.sample.rows.empty() ? "" : Table(test.sample));
  }
  return html;
}

std::string MessagesPart(const ReportedNode& node) {
  std::string items;
  std::string figures;
  for (const Message& message : node.outcome.messages) {
    if (message.level != MessageLevel::kFigure) {
      items += fmt::format("<li>{0}<{1}>{2}</{1}></li>\n",
                           BadgeHtml(weir::NameOf(message.level), weir::NameOf(message.level)),
                           message.level == MessageLevel::kOutput ? "pre" : "p",
                           EscapeMarkup(message.text));
    } else if (message.text.starts_with("data:image/png;base64,")) {
      figures += fmt::format("<img src=\"{}\" alt=\"A figure that {} drew\">\n",
                             EscapeMarkup(message.text), EscapeMarkup(node.id));
    }
  }
  return Listed("Messages", items) + (figures.empty() ? "" : "<h3>Figures</h3>\n" + figures);
}

// What it reads, when it ran and what it wrote.
std::string FactsLine(const ReportedNode& node, const std::vector<ReportedNode>& nodes) {
  std::vector<std::string> facts;
  std::vector<std::string> inputs;
  for (const ReportedInput& input : node.inputs) {
    const std::string& id = nodes[input.node].id;
    inputs.push_back(fmt::format(R"(<a href="#node-{0}">{0}{1}</a>{2})", EscapeMarkup(id),
                                 EscapeMarkup(input.output.empty() ? "" : "." + input.output),
                                 EscapeMarkup(input.slot == id ? "" : " as " + input.slot)));
  }
  if (!inputs.empty()) facts.push_back("Reads " + Join(inputs, ", "));
  const store::NodeReport& outcome = node.outcome;
  if (node.attempted != 0) {
    const std::string took = Duration(outcome.milliseconds);
    facts.push_back((outcome.status == store::NodeStatus::kFused    ? "Computed inside its readers"
                     : outcome.status == store::NodeStatus::kFailed ? "Failed after " + took
                                                                    : "Ran in " + took) +
                    " on " + Utc(node.attempted));
  }
  if (!outcome.effort.IsEmpty()) facts.push_back("Computed " + EscapeMarkup(outcome.effort.Text()));
  if (!outcome.exported.empty()) facts.push_back("Wrote " + EscapeMarkup(outcome.exported));
  return facts.empty() ? "" : "<p class=\"muted\">" + Join(facts, " · ") + "</p>\n";
}

std::string NodeSection(const ReportedNode& node, const std::vector<ReportedNode>& nodes) {
  std::string html = fmt::format(
      "<section id=\"node-{0}\" aria-label=\"{0}\">\n"
      "<div class=\"title\"><h2>{0} <span>{1}</span></h2>{2}</div>\n",
      EscapeMarkup(node.id), EscapeMarkup(node.label),
      BadgeHtml(NameOf(node.status), NameOf(node.status)));
  html += Paragraph("prose", node.description) + FactsLine(node, nodes);
  if (node.status != ReportedStatus::kNew && !node.reason.empty()) {
    html += Paragraph(
        "muted", (node.status == ReportedStatus::kStale ? "Stale: " : "Computed in every run: ") +
                     node.reason);
  }
  html += Listed("Errors", ErrorItems(node.outcome.errors));
  for (const ReportedOutput& output : node.outputs)
    html += OutputPart(output, node.status != ReportedStatus::kValid);
  return html + Listed("Tests", TestItems(node.outcome.tests)) + MessagesPart(node) +
         "</section>\n";
}

std::string Header(const FlowReport& report) {
  std::string about = Counted(report.nodes.size(), "node") + " in " + report.environment + " · ";
  if (const std::optional<store::RunRecord>& run = report.last_run) {
    about += fmt::format("Run {} {} {} on {}: {}", run->id,
                         run->outcome == store::RunOutcome::kOk       ? "succeeded in"
                         : run->outcome == store::RunOutcome::kFailed ? "failed after"
                                                                      : "was interrupted after",
                         Duration(run->milliseconds), Utc(run->started), run->summary);
  } else {
    about += "No run yet";
  }
  std::vector<std::string> badges;
  using enum ReportedStatus;
  for (const ReportedStatus status : {kFailed, kStale, kNew, kValid}) {
    if (const auto count = std::ranges::count(report.nodes, status, &ReportedNode::status))
      badges.push_back(BadgeHtml(NameOf(status), fmt::format("{} {}", count, NameOf(status))));
  }
  return Paragraph("prose", report.description) + Paragraph("muted", about) + "<p>" +
         Join(badges, " ") + "</p>\n";
}

}  // namespace

std::string ReportPage(const FlowReport& report) {
  std::string main;
  if (!report.nodes.empty())
    main = "<nav aria-label=\"Graph\">\n" + DrawGraph(report.nodes) + "</nav>\n";
  for (const ReportedNode& node : report.nodes) main += NodeSection(node, report.nodes);
  return fmt::format(kPage, fmt::arg("title", EscapeMarkup(report.title)),
                     fmt::arg("environment", EscapeMarkup(report.environment)),
                     fmt::arg("style", kReportStyle), fmt::arg("header", Header(report)),
                     fmt::arg("main", main), fmt::arg("version", WEIR_VERSION),
                     fmt::arg("written", Utc(report.written)));
}

}  // namespace weir::commands
