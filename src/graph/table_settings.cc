#include "graph/table_settings.h"

#include <fmt/core.h>

#include "base/enum_names.h"
#include "base/text.h"
#include "lang/literal.h"

namespace weir::graph {
namespace {

void ReadAccumulate(const Value& mapping, TableSettings& table, Problems& problems) {
  const Fields fields(mapping, "'accumulate'", "mode key changed_at deletes", problems);
  const Value* mode = fields.RequiredScalar("mode");
  if (mode == nullptr) return;
  if (!IsOneOf(mode->text, "append merge history") || mode->text != Lower(mode->text))
    return problems.AddError("invalid-value", mode->location,
                             "'mode' takes append, merge or history");
  table.mode = FindNamed<TableMode>(kTableModes, mode->text).value();
  for (const std::string_view key : {"key", "changed_at", "deletes"}) {
    const bool is_taken =
        key == "deletes" ? table.mode == TableMode::kHistory : table.mode != TableMode::kAppend;
    if (fields.Any(key) == nullptr || is_taken) continue;
    problems.AddError("unknown-key", fields.Any(key)->location,
                      fmt::format("the mode {} takes no '{}'", mode->text, key));
  }
  table.key = fields.Names("key");
  if (table.key.empty() && table.mode != TableMode::kAppend) {
    problems.AddError("missing-key", mapping.location,
                      fmt::format("the mode {} needs 'key'", mode->text),
                      "name the columns that tell rows apart, as in key: [id]");
  }
  if (const Value* column = fields.Scalar("changed_at")) table.changed_at = column->text;
  const Value* deletes = fields.Scalar("deletes");
  if (deletes == nullptr) return;
  table.deletes =
      deletes->text == "keep" ? TableSettings::Deletes::kKeep : TableSettings::Deletes::kApply;
  if (deletes->text != "keep" && deletes->text != "apply")
    problems.AddError("invalid-value", deletes->location, "'deletes' takes apply or keep");
}

std::optional<Period> ReadEnd(const Value* written, const cctz::time_zone& zone,
                              Problems& problems) {
  if (written == nullptr) return std::nullopt;
  const std::optional<Period> time =
      written->pending ? std::nullopt : ReadTime(written->text, zone);
  if (time) return time;
  problems.AddError("invalid-value", written->location,
                    written->pending
                        ? "the periods must be known before the run starts"
                        : fmt::format("{} is not a date such as 2024-01-31, or an hour "
                                      "such as 2024-01-31 09:00",
                                      lang::Describe(*written)));
  return std::nullopt;
}

void ReadPeriods(const Value& mapping, const std::string& timezone, TableSettings& table,
                 Problems& problems) {
  const Fields fields(mapping, "'periods'", "every from to lookback", problems);
  table.mode = TableMode::kPeriods;
  table.lookback = fields.Integer("lookback", 0).value_or(0);
  const std::optional<cctz::time_zone> zone = FindZone(timezone);
  if (!zone) {
    return problems.AddError("invalid-value", mapping.location,
                             fmt::format("the periods cannot follow the time zone '{}'", timezone),
                             "name it as the tz database does, as in Europe/Paris");
  }
  const Value* every = fields.RequiredScalar("every");
  const std::optional<PeriodLength> length =
      every != nullptr ? FindNamed<PeriodLength>(kPeriodLengths, every->text) : std::nullopt;
  if (every != nullptr && !length)
    problems.AddError("invalid-value", every->location, "'every' takes hour, day, week or month");
  const std::optional<Period> from = ReadEnd(fields.RequiredScalar("from"), *zone, problems);
  const std::optional<Period> to = ReadEnd(fields.Scalar("to"), *zone, problems);
  if (from && to && to->end <= from->start)
    problems.AddError("invalid-value", fields.Any("to")->location, "'to' is before 'from'");
  if (length && from)
    table.calendar.emplace(*length, *zone, Period{from->start, to ? to->end : INT64_MAX});
}

}  // namespace

std::optional<TableSettings> ReadTableSettings(const Fields& entry, const std::string& timezone,
                                               lang::VariableResolver& variables,
                                               Problems& problems) {
  const size_t errors_before = problems.error_count();
  std::optional<TableSettings> table;
  for (const std::string_view key : {"accumulate", "periods", "incremental"}) {
    const Value* written = entry.Any(key);
    if (written == nullptr) continue;
    if (table) {
      problems.AddError("invalid-node", written->location,
                        "a node has only one of accumulate, periods and incremental",
                        "put 'accumulate' on another node, which reads this one");
    }
    const std::optional<Value> mapping = variables.Resolve(*written);
    if (!mapping) return std::nullopt;
    table = {.written = lang::Literal(*mapping), .location = written->location};
    if (key == "accumulate") ReadAccumulate(*mapping, *table, problems);
    if (key == "periods") ReadPeriods(*mapping, timezone, *table, problems);
    if (key != "incremental") continue;
    table->mode = TableMode::kIncremental;
    table->incremental = ReadIncremental(*mapping, problems);
    table->key = table->incremental.key;
  }
  const std::optional<int64_t> states = entry.Integer("earlier_states", 0);
  if (states && table) table->earlier_states = *states;
  if (states && !table) {
    problems.AddError("unknown-key", entry.Any("earlier_states")->location,
                      "only a node with accumulate, periods or incremental has 'earlier_states'");
  }
  return problems.error_count() == errors_before ? table : std::nullopt;
}

}  // namespace weir::graph
