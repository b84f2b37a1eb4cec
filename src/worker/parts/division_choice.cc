#include "worker/parts/division_choice.h"

#include "base/text.h"

namespace weir::worker {
namespace {

using sql::increments::Indivisible;

class DivisionChooser {
 public:
  DivisionChooser(const std::string& outline, bool may_collate, const NamedInputs& inputs,
                  PartCache& cache, Connection& connection)
      : outline_(Lower(outline)),
        may_collate_(may_collate),
        inputs_(inputs),
        cache_(cache),
        connection_(connection),
        divider_(DividerOf(outline, inputs, connection)) {}

  // All of the candidates at once, and then each alone.
  DivisionChoice Choose(const std::vector<size_t>& candidates, bool is_test) {
    std::vector<std::vector<size_t>> sets = {candidates};
    for (size_t i = 0; candidates.size() > 1 && i < candidates.size(); ++i)
      sets.push_back({candidates[i]});
    std::vector<std::string> reasons;
    for (const std::vector<size_t>& set : sets) {
      InputKeys divided;
      for (const size_t input : set) divided[input] = "";
      if (is_test && !divider_.PassesRows(InputsToDivide(inputs_, divided))) continue;
      try {
        return {Plan(divided)};
      } catch (const Indivisible& obstacle) {
        reasons.emplace_back(obstacle.what());
      }
      if (std::optional<DivisionPlan> plan =
              is_test ? std::nullopt : PlanByKeys(set, reasons.back()))
        return {std::move(plan)};
    }
    return {.why_whole = reasons.empty() ? "" : reasons[sets.size() > 1 && !is_test ? 1 : 0]};
  }

 private:
  DivisionPlan Plan(const InputKeys& divided) {
    DivisionPlan plan(divider_.Divide(InputsToDivide(inputs_, divided)), divided, inputs_, cache_,
                      connection_);
    if (plan.division().queries.empty()) throw Indivisible("");
    if (plan.division().is_ordered) throw Indivisible("ORDER BY");
    plan.MakeBatches();
    if (!divided.begin()->second.empty()) plan.GatherByKeys();
    if (!plan.division().merge.empty()) RequireSmallPartials(plan);
    return plan;
  }

  // Merging them would otherwise cost as much as the whole does. The first is kept in any case.
  void RequireSmallPartials(DivisionPlan& plan) {
    constexpr uint64_t kNeverLarge = 5000;
    for (size_t query = 0; query < plan.division().queries.size(); ++query) {
      const WantedPart first = plan.PartsOf(query, "rows").at(0);
      if (first.likely_rows <= kNeverLarge) continue;
      const protocol::KeptPart* known = cache_.Find(first.key);
      if (known == nullptr && cache_.reuse().only_plans) continue;
      const auto compute = [&] {
        const std::string& sql = plan.division().queries[query].each.text;
        const ParquetFormat format(connection_, inputs_.WithNoRows(sql), may_collate_);
        return ObtainParts({&first, 1}, format, cache_, connection_)[0].rows;
      };
      if (3 * (known != nullptr ? known->file.rows : compute()) > 2 * first.likely_rows)
        throw Indivisible("GROUP BY with nearly as many groups as rows");
    }
  }

  std::vector<Column> PossibleKeys(size_t input) const {
    constexpr size_t kMostTried = 16;
    std::vector<Column> columns = inputs_[input].columns;
    std::erase_if(columns, [&](const Column& column) { return !CanBeKey(column, inputs_[input]); });
    std::ranges::stable_partition(columns, [&](const Column& column) {
      return outline_.find(Lower(column.name)) != std::string::npos;
    });
    columns.resize(std::min(columns.size(), kMostTried));
    return columns;
  }

  // The keys of two inputs may differ in name. All have one type, so that their hashes agree.
  std::vector<InputKeys> KeyChoices(const std::vector<size_t>& set) const {
    std::vector<InputKeys> choices;
    for (const Column& first : PossibleKeys(set[0])) {
      std::vector<InputKeys> partial = {{{set[0], first.name}}};
      for (const size_t input : std::span(set).subspan(1)) {
        for (const InputKeys& keys : std::exchange(partial, {})) {
          for (const Column& column : PossibleKeys(input)) {
            if (column.type == first.type && (set.size() == 2 || SameWord(column.name, first.name)))
              partial.emplace_back(keys)[input] = column.name;
          }
        }
      }
      std::ranges::move(partial, std::back_inserter(choices));
    }
    return choices;
  }

  // Adds to `reason` why the first key that would do does not help.
  std::optional<DivisionPlan> PlanByKeys(const std::vector<size_t>& set, std::string& reason) {
    constexpr size_t kMostMeasured = 4;
    size_t measured = 0;
    for (const InputKeys& keys : KeyChoices(set)) {
      if (!divider_.UsesKeys(InputsToDivide(inputs_, keys))) continue;
      try {
        return Plan(keys);
      } catch (const Indivisible& obstacle) {
        if (measured == 0 && reason != obstacle.what())
          reason.append(", and ").append(obstacle.what());
        if (++measured == kMostMeasured) break;
      }
    }
    return std::nullopt;
  }

  std::string outline_;  // In lower case.
  bool may_collate_;
  const NamedInputs& inputs_;
  PartCache& cache_;
  Connection& connection_;
  sql::increments::QueryDivider divider_;
};

}  // namespace

DivisionChoice ChooseDivision(const std::string& outline, bool is_test, bool may_collate,
                              const NamedInputs& inputs, PartCache& cache, Connection& connection) {
  std::vector<size_t> candidates;
  std::string why_whole;
  for (const size_t input : inputs.NamedIn(outline)) {
    if (inputs[input].CountRows() < cache.reuse().least_rows) continue;
    if (inputs[input].slices.size() > 1) candidates.push_back(input);
    if (why_whole.empty()) why_whole = inputs[input].why_whole;
  }
  if (candidates.empty()) return {.why_whole = why_whole};
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](size_t input) { return inputs[input].CountRows(); });
  return DivisionChooser(outline, may_collate, inputs, cache, connection)
      .Choose(candidates, is_test);
}

}  // namespace weir::worker
