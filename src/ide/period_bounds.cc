#include "ide/period_bounds.h"

#include <fmt/core.h>

#include "ide/markdown.h"

namespace weir::ide {

std::vector<PeriodBound> PeriodBounds(const Outline& outline, const NodeContext& context) {
  if (!context.has_periods) return {};
  const bool is_plain = outline.definition().plain;
  std::vector<PeriodBound> bounds;
  const auto add = [&](const char* suffix, const char* zone) {
    for (const bool is_start : {true, false}) {
      const std::string name =
          fmt::format("period{}{}{}", is_plain ? '_' : '.', is_start ? "start" : "end", suffix);
      bounds.push_back(
          {name, fmt::format("**Period** {}\n\nThe start of {}, in {}.", CodeSpan(name),
                             is_start ? "the period that is being computed"
                                      : "the next period, to compare with `<`",
                             zone)});
    }
  };
  add("", "the flow's time zone");
  if (!is_plain) add("_utc", "UTC");
  return bounds;
}

}  // namespace weir::ide
