#include "worker/readers/sampled_types.h"

#include <mutex>

#include "worker/duck/parallel_scan.h"
#include "worker/readers/values/column_profile.h"

namespace weir::worker {
namespace {

struct SampledColumn {
  std::mutex mutex;
  ColumnProfile profile;
  bool has_quote = false;  // The sample may have shown none, and DuckDB then takes them for text.
};

// Errs towards false.
bool Holds(const std::string& type, const ColumnProfile& profile) {
  const NumberShape& shape = profile.with_point.shape;
  const DateProfile& dates = profile.dates;
  const bool numbers = profile.with_point.misfits.count == 0 && !shape.is_code &&
                       !profile.with_point.needs_rewriting && profile.no_values.empty() &&
                       !shape.beyond_bigint;
  const bool iso = dates.misfits.count == 0 && !dates.needs_rewriting &&
                   profile.no_values.empty() && dates.dates.count == profile.values &&
                   dates.fraction_digits <= 6;
  if (type == "BIGINT")
    return numbers && !shape.has_mark && !shape.has_exponent && profile.with_point.non_finite == 0;
  if (type == "DOUBLE") return numbers;
  if (type == "BOOLEAN") return profile.booleans == profile.values && profile.no_values.empty();
  if (type == "DATE") return iso && dates.times == 0;
  if (type == "TIMESTAMP") return iso && dates.zones.count == 0;
  if (type == "TIMESTAMP WITH TIME ZONE") return iso;
  return type == "VARCHAR" && profile.values > 0;
}

}  // namespace

bool CsvSampleHolds(Connection& connection, const std::string& arguments) {
  try {
    const std::vector<Column> sampled = connection.Describe("FROM read_csv(" + arguments + ")");
    std::vector<SampledColumn> columns(sampled.size());
    const ParallelScan scan([&](std::span<const StringColumn> fields) {
      for (size_t i = 0; i < fields.size(); ++i) {
        SampledColumn& column = columns.at(i);
        const std::lock_guard lock(column.mutex);
        for (size_t row = 0; row < fields[i].size(); ++row) {
          const std::string_view text = fields[i][row];
          if (text.empty()) continue;
          column.profile.Add(text);
          column.has_quote |= text[0] == '"';
        }
      }
    });
    scan.Run(connection, "read_csv(" + arguments + ", all_varchar = true)");
    for (size_t i = 0; i < sampled.size(); ++i) {
      if (columns[i].has_quote || !Holds(sampled[i].type, columns[i].profile)) return false;
    }
    return true;
  } catch (const JobError&) {
    return false;  // The layout changes after the sample.
  }
}

}  // namespace weir::worker
