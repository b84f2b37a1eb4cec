#pragma once

#include <optional>

#include "worker/parts/division_plan.h"

namespace weir::worker {

struct DivisionChoice {
  std::optional<DivisionPlan> plan;
  std::string why_whole;  // Without a plan. Empty too when no input is worth dividing.
};

// Tries the ways to divide an outline, from the cheapest on. A test is divided only by rows, since
// all else would cost more than it does.
DivisionChoice ChooseDivision(const std::string& outline, bool is_test, bool may_collate,
                              const NamedInputs& inputs, PartCache& cache, Connection& connection);

}  // namespace weir::worker
