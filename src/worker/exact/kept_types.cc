#include "worker/exact/kept_types.h"

#include <fmt/core.h>

#include <mutex>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/duck/parallel_scan.h"
#include "worker/formats/exact_parquet.h"
#include "worker/readers/values/column_profile.h"

namespace weir::worker {
namespace {

// The value that is least like the others. Empty when there is none.
std::string FindCause(Connection& connection, const Statement& query, const Column& before) {
  ColumnProfile profile;
  std::string first;
  std::string code;
  std::mutex mutex;
  const ParallelScan scan([&](std::span<const StringColumn> texts) {
    const std::lock_guard lock(mutex);
    for (size_t row = 0; row < texts[0].size(); ++row) {
      const std::string_view text = Trim(texts[0][row]);
      if (text.empty()) continue;
      profile.Add(text);
      if (first.empty()) first = text;
      const NumberProfile& numbers = profile.with_point;
      if (code.empty() &&
          (numbers.shape.is_code || numbers.has_bare_exponent || profile.outline.IsOutline() ||
           numbers.beyond_double.count > 0 || (numbers.unit && !IsCurrency(*numbers.unit)))) {
        code = text;
      }
    }
  });
  scan.Run(connection,
           query.Within("(SELECT CAST(" + lang::QuoteName(before.name) + " AS VARCHAR) FROM ", ")")
               .text());
  const bool were_dates = before.type == "DATE" || before.type.starts_with("TIME");
  const Tally& misfits = were_dates ? profile.dates.misfits
                         : profile.with_comma.misfits.count < profile.with_point.misfits.count
                             ? profile.with_comma.misfits
                             : profile.with_point.misfits;
  if (misfits.count > 0) return misfits.example;
  return !code.empty() ? code : !profile.no_values.empty() ? *profile.no_values.begin() : first;
}

}  // namespace

void CheckTypesKept(Connection& connection, const Statement& query, const std::vector<Column>& now,
                    const std::vector<Column>& before, std::string_view hint) {
  for (const Column& column : protocol::TurnedToText(before, now)) {
    const std::string cause = FindCause(connection, query, column);
    if (cause.empty()) continue;
    throw JobError(
        fmt::format("column '{}' was {}, but the value '{}' has made it text, which would sort and "
                    "compare wrongly for its readers",
                    column.name, column.type, Head(cause, 60)),
        std::string(hint));
  }
}

void CheckStoredTypesKept(Connection& connection, const protocol::Task& task,
                          const protocol::Relation& stored) {
  if (!task.kept_types.empty())
    CheckTypesKept(connection, ReadParquet(stored), protocol::StoredColumns(stored.schema),
                   task.kept_types);
}

}  // namespace weir::worker
