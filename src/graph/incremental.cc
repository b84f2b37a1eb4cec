#include "graph/incremental.h"

#include <charconv>
#include <map>

#include <algorithm>

#include "base/text.h"
#include "graph/value_fields.h"

namespace weir::graph {
namespace {

void ReadOverlap(const Value& overlap, Incremental& load, Problems& problems) {
  constexpr int64_t kLongestSeconds = int64_t{100} * 366 * 86400;
  static const std::map<std::string_view, int64_t> kUnits = {
      {"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  for (std::string_view rest = Trim(overlap.text);;) {
    uint32_t count = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), count);
    rest.remove_prefix(static_cast<size_t>(end - rest.data()));
    const size_t next = std::min(rest.find_first_of("0123456789"), rest.size());
    const auto unit = kUnits.find(Trim(rest.substr(0, next)));
    if (error != std::errc() || unit == kUnits.end()) break;
    if (unit->first.empty() && (load.overlap_is_time || next < rest.size())) break;
    load.overlap += count * unit->second;
    load.overlap_is_time = !unit->first.empty();
    if (load.overlap_is_time && load.overlap > kLongestSeconds) break;
    if ((rest = rest.substr(next)).empty()) return;
  }
  problems.AddError(
      "invalid-value", overlap.location,
      "'overlap' takes a time such as \"30s\", \"10m\", \"1h30m\" or \"2d\", or a whole number");
}

}  // namespace

Incremental ReadIncremental(const Value& mapping, Problems& problems) {
  const Fields fields(mapping, "'incremental'", "cursor key overlap deletes reconcile", problems);
  Incremental load{.key = fields.Names("key")};
  if (const Value* cursor = fields.RequiredScalar("cursor")) load.cursor = cursor->text;
  if (const Value* overlap = fields.Scalar("overlap")) ReadOverlap(*overlap, load, problems);
  load.reconciles = fields.Boolean("reconcile").value_or(true);
  const Value* deletes = fields.Scalar("deletes");
  if (deletes == nullptr) return load;
  load.keeps_deleted = deletes->text == "keep";
  if (!load.keeps_deleted && deletes->text != "apply") {
    problems.AddError("invalid-value", deletes->location, "'deletes' takes apply or keep");
  } else if (!load.keeps_deleted && !load.reconciles) {
    problems.AddError("invalid-value", deletes->location,
                      "deletes cannot be applied with reconcile = false, which finds none");
  }
  return load;
}

}  // namespace weir::graph
