#include "plan/run_plan.h"

#include <fmt/core.h>
#include "base/clock.h"
#include "base/text.h"
#include "graph/graph.h"
#include "plan/fusion.h"
#include "plan/gate.h"
#include "plan/selection.h"

namespace weir::plan {

namespace {

std::vector<bool> RebuiltNodes(const graph::Flow& flow, const std::vector<std::string>& ids,
                               const std::vector<bool>& included) {
  std::vector<bool> rebuilt(flow.nodes.size());
  for (const std::string& id : ids) {
    Problems problems;
    const std::optional<size_t> node = graph::NodeIndex(flow).FindNode(Value::Text(id), problems);
    if (!node) throw Error(Error::Kind::kRefused, problems.Sorted());
    if (!flow.nodes[*node].table) {
      throw Error::Refused(fmt::format("'{}' has no accumulated table to rebuild", id),
                           "--force computes an ordinary node again");
    }
    if (!included[*node]) throw Error::Refused(fmt::format("'{}' is not selected", id));
    rebuilt[*node] = true;
  }
  return rebuilt;
}

std::vector<Diagnostic> WarnOfStranded(const graph::Flow& flow, const Selection& selection) {
  constexpr size_t kMostListed = 10;
  std::vector<std::string> ids;
  for (const size_t node : flow.order) {
    if (selection.stranded[node]) ids.push_back(flow.nodes[node].id);
  }
  if (ids.empty()) return {};
  const std::string count = Counted(ids.size(), "more node");
  if (ids.size() > kMostListed) ids[kMostListed] = "…";
  ids.resize(std::min(ids.size(), kMostListed + 1));
  return {{.code = "left-out",
           .severity = Severity::kWarning,
           .message = fmt::format("--exclude leaves out {} that cannot do without the excluded: {}",
                                  count, Join(ids, ", "))}};
}

graph::Period ReadBackfill(const graph::Flow& flow, const std::string& written,
                           const std::vector<bool>& included) {
  const size_t dots = written.find("..");
  const cctz::time_zone zone = graph::FindZone(flow.timezone).value_or(cctz::utc_time_zone());
  const std::optional<graph::Period> first = graph::ReadTime(written.substr(0, dots), zone);
  const std::optional<graph::Period> last =
      dots == std::string::npos ? first : graph::ReadTime(written.substr(dots + 2), zone);
  if (!first || !last || last->end <= first->start) {
    throw Error::Refused(fmt::format("'{}' is not a range of periods", written),
                         "write the first and the last, as in 2024-01-03..2024-01-05");
  }
  const graph::Period range{first->start, last->end};
  const auto is_in_range = [&](const graph::Period& period) { return period.Overlaps(range); };
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    if (!included[i] || !flow.nodes[i].HasTable(TableMode::kPeriods)) continue;
    const graph::Calendar& calendar = flow.nodes[i].table.value().calendar.value();
    if (std::ranges::any_of(calendar.FinishedBy(UnixMilliseconds() / 1000), is_in_range))
      return range;
  }
  throw Error::Refused(fmt::format("no selected node has a finished period in {}", written));
}

}  // namespace

RunPlan PlanRun(const CheckedFlow& checked, const RunChoices& choices) {
  const graph::Flow& flow = checked.flow();
  choices.despite_other_errors ? checked.RequireUsable({}) : checked.RequireValid();
  const Selection selection = Select(flow, choices.select, choices.exclude,
                                     [&](size_t node) { return checked.faults().IsUsable(node); });
  checked.RequireUsable(selection.included);
  const bool keeps_all =
      choices.keep.value_or(flow.keep) == graph::Keep::kAll || checked.problems().HasErrors();
  return {selection.included,
          keeps_all ? std::vector<std::string_view>(flow.nodes.size(), "every output is kept")
                    : ChooseStored(flow, checked.traits(), selection.named),
          choices.force,
          choices.resume,
          RebuiltNodes(flow, choices.rebuild, selection.included),
          choices.backfill.empty()
              ? std::nullopt
              : std::optional(ReadBackfill(flow, choices.backfill, selection.included)),
          choices.accept_drift,
          WarnOfStranded(flow, selection)};
}

}  // namespace weir::plan
