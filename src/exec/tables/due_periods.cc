#include "exec/tables/due_periods.h"

#include <fmt/core.h>

#include <sstream>

#include <algorithm>
#include <optional>
#include <set>

#include "base/hash.h"
#include "base/observed_files.h"
#include "base/text.h"
#include "graph/graph.h"

namespace weir::exec {
namespace {

constexpr std::string_view kBackfillNote = "backfill ";

// The source may no longer have the old periods, so this is only what the user has written and what
// can change a row: not the node's tests, nor anything that a new Weir or another folder changes.
std::string CodeOf(const graph::Flow& flow, const graph::Node& node) {
  const lang::Definition& definition = *node.definition;
  std::vector<std::string> words;
  if (node.built_in) {
    words.push_back(definition.file->name);
  } else if (definition.language != nullptr) {
    words.push_back(ReplaceAll(definition.file->text, "\r\n", "\n"));
  } else {
    for (const sql::Token& token : node.code.queries.at(0).block->tokens)
      words.emplace_back(token.text);
    for (const lang::Parameter& parameter : definition.parameters) {
      if (parameter.default_value)
        words.push_back(parameter.name + parameter.default_value->Texts());
    }
  }
  for (const size_t macro : node.macros) words.push_back(flow.macros[macro].fingerprint);
  lang::OwnValues any_period = node.arguments.own;
  for (const auto& [name, value] : any_period.each) words.push_back(value.Texts());
  for (const auto& [name, value] : node.arguments.own.period)
    any_period.period[name] = Value::Text("period." + name);
  Problems unused;
  lang::VariableResolver variables(flow.variables, unused, node.scope, &any_period);
  const Value values = variables.Resolve(node.arguments.values).value_or(Value());
  std::set<std::string> given;
  for (size_t i = 0; i < values.keys.size(); ++i)
    given.insert(values.keys[i].text + values.items[i].Texts());
  words.insert(words.end(), given.begin(), given.end());
  return Digest(ReplaceAll(Join(words, "\n"), "\r\n", "\n"));
}

std::vector<Backfill> Backfills(RunServices& services, const NodeParts& parts) {
  std::vector<Backfill> all;
  for (const std::string& note : parts.NotesInUse(kBackfillNote)) {
    Backfill& it = all.emplace_back();
    std::istringstream(note.substr(kBackfillNote.size())) >> it.range.start >> it.range.end >>
        it.asked_at >> it.has_failed;
  }
  const std::optional<graph::Period> asked = services.tables().backfill();
  std::erase_if(all, [&](const Backfill& it) { return it.range == asked && it.has_failed; });
  if (asked && std::ranges::count(all, *asked, &Backfill::range) == 0)
    all.push_back({*asked, services.tables().started()});
  return all;
}

std::string CodeAbove(const graph::Flow& flow, size_t node) {
  std::vector<bool> above = graph::Only(flow, node);
  graph::MarkAncestors(flow, above);
  std::set<std::string> all;
  for (size_t i = 0; i < above.size(); ++i) {
    const graph::Node& it = flow.nodes[i];
    if (above[i] && i != node && !it.built_in && it.definition != nullptr)
      all.insert(it.definition->fingerprint);
  }
  return Digest(Join({all.begin(), all.end()}, " "));
}

}  // namespace

DuePeriods FindDuePeriods(RunServices& services, size_t node, const NodeParts& parts) {
  const graph::Node& owner = services.flow().nodes[node];
  const graph::TableSettings& settings = owner.table.value();
  const graph::Calendar& calendar = settings.calendar.value();
  const int64_t now = services.tables().started() / 1000;
  if (!calendar.IsOverBy(now)) FileObserver::GiveUp();

  DuePeriods periods{.finished = calendar.FinishedBy(now), .code = CodeOf(services.flow(), owner)};
  const store::TableState* before = services.tables().Before(node);
  periods.code_above = CodeAbove(services.flow(), node);
  periods.is_new_code = before != nullptr && before->code != periods.code;
  std::set<graph::Period> held;
  if (before != nullptr && !periods.is_new_code) {
    for (const store::HeldPeriod& period : before->periods) held.insert({period.start, period.end});
  }
  periods.backfills = Backfills(services, parts);
  int64_t lookback = settings.lookback;
  for (auto period = periods.finished.rbegin(); period != periods.finished.rend(); ++period) {
    DuePeriods::Due due{*period};
    for (const Backfill& backfill : periods.backfills) {
      if (backfill.range.Overlaps(*period))
        due.asked_at = std::max(due.asked_at, backfill.asked_at);
    }
    const bool is_held = held.contains(*period);
    due.is_lookback = is_held && lookback-- > 0 && due.asked_at == 0;
    if (!is_held || due.is_lookback || due.asked_at != 0) periods.due.push_back(due);
  }
  std::ranges::reverse(periods.due);
  return periods;
}

std::string RememberBackfill(const Backfill& backfill, NodeParts& parts) {
  const std::string range =
      fmt::format("{}{} {}", kBackfillNote, backfill.range.start, backfill.range.end);
  parts.Keep({.key = Digest(range),
              .note = fmt::format("{} {} {:d}", range, backfill.asked_at, backfill.has_failed)},
             {});
  return Digest(range);
}

std::string WhyPeriodsAreDue(const DuePeriods& periods, const plan::SqlTraits& traits) {
  const size_t count = periods.due.size();
  const bool only_looks_back = std::ranges::all_of(periods.due, &DuePeriods::Due::is_lookback);
  // The same inputs would give the same rows, and new ones show in the recipe.
  if (count == 0 || (only_looks_back && traits.volatility.empty() && traits.files.empty()))
    return {};
  return fmt::format("{} {} due{}", Counted(count, "period"), count == 1 ? "is" : "are",
                     periods.is_new_code ? ", since its code changed"
                     : only_looks_back   ? " again, for its lookback"
                                         : "");
}

}  // namespace weir::exec
