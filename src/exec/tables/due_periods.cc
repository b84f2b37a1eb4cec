#include "exec/tables/due_periods.h"

#include <fmt/core.h>

#include <sstream>

#include "base/hash.h"
#include "base/observed_files.h"
#include "base/text.h"
#include "lang/literal.h"

namespace weir::exec {
namespace {

constexpr std::string_view kBackfillNote = "backfill ";

std::string NoteOf(const graph::Period& range) {
  return fmt::format("{}{} {}", kBackfillNote, range.start, range.end);
}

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
        words.push_back(parameter.name + lang::Literal(*parameter.default_value));
    }
  }
  lang::Variables any_period;
  for (const auto& [name, value] : node.arguments.period)
    any_period[name] = Value::Text("period." + name);
  Problems unused;
  lang::VariableResolver variables(flow.variables, unused,
                                   node.id.substr(0, node.id.rfind('/') + 1), &any_period);
  const Value values = variables.Resolve(node.arguments.values).value_or(Value());
  std::set<std::string> given;
  for (size_t i = 0; i < values.keys.size(); ++i)
    given.insert(values.keys[i].text + lang::Literal(values.items[i]));
  words.insert(words.end(), given.begin(), given.end());
  return Digest(ReplaceAll(Join(words, "\n"), "\r\n", "\n"));
}

std::vector<graph::Period> Backfills(RunServices& services, const NodeParts& parts) {
  std::vector<graph::Period> ranges;
  for (const std::string& note : parts.NotesInUse(kBackfillNote)) {
    graph::Period& range = ranges.emplace_back();
    std::istringstream(note.substr(kBackfillNote.size())) >> range.start >> range.end;
  }
  if (const std::optional<graph::Period> asked = services.tables().backfill())
    ranges.push_back(*asked);
  return ranges;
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
  periods.is_new_code = before != nullptr && before->code != periods.code;
  std::set<graph::Period> held;
  if (before != nullptr && !periods.is_new_code) {
    for (const store::HeldPeriod& period : before->periods) held.insert({period.start, period.end});
  }
  const std::vector<graph::Period> backfills = Backfills(services, parts);
  int64_t lookback = settings.lookback;
  for (auto period = periods.finished.rbegin(); period != periods.finished.rend(); ++period) {
    DuePeriods::Due due{*period};
    for (const graph::Period& range : backfills) {
      if (range.Overlaps(*period)) due.request = NoteOf(range);
    }
    const bool is_held = held.contains(*period);
    due.is_lookback = is_held && lookback-- > 0 && due.request.empty();
    if (!is_held || due.is_lookback || !due.request.empty()) periods.due.push_back(std::move(due));
  }
  std::ranges::reverse(periods.due);
  return periods;
}

void RememberBackfill(const graph::Period& range, NodeParts& parts) {
  parts.Keep({.key = Digest(NoteOf(range)), .note = NoteOf(range)}, {});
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
