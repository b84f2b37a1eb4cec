#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/checked_flow.h"
#include "plan/recipe.h"
#include "plan/run_plan.h"
#include "store/result.h"

// The one place that decides whether a node has a result that still holds. A run, its explanation,
// `status`, `check` and the editor all ask here, and differ only in their Purpose.

namespace weir::plan {

// What the walk has to ask of files, stores and workers.
class FreshnessEvidence {
 public:
  FreshnessEvidence() = default;
  FreshnessEvidence(const FreshnessEvidence&) = delete;
  FreshnessEvidence& operator=(const FreshnessEvidence&) = delete;
  virtual ~FreshnessEvidence() = default;

  // The node's recipe, given its parents' results. Throws when a file or a variable cannot be had.
  virtual Recipe Prepare(size_t node, const store::Results& inputs) = 0;
  // As it was last prepared.
  virtual const SqlTraits& TraitsOf(size_t node) const = 0;
  // Why a run computes it though its recipe is the same; empty if it does not.
  virtual std::string WhyAlways(size_t node, const std::optional<Recipe>& recipe) = 0;
  virtual const std::optional<store::Result>& LastResultOf(size_t node) const = 0;
  virtual bool IsIntact(const store::Result& result) = 0;
  // Of any environment or earlier run. It is intact, and a stored one comes before a fused one.
  virtual std::optional<store::Result> FindResult(const std::string& key) = 0;
  // What the flow's last run read from a database for this node, if it has that key and is intact.
  virtual std::optional<store::Result> FindLastRead(size_t node, const std::string& key) = 0;
  // Why the node's rules are not known to hold of this result now; empty if they are.
  virtual std::string WhyUnchecked(size_t node, const store::Result& result,
                                   const store::Results& inputs) = 0;
  // Whether a run may build on this intact result. It may connect to find out.
  virtual bool IsFitForRun(size_t node, const store::Result& result) = 0;
};

// What keeps a node from having a result that holds.
enum class Staleness {
  kNone,
  kNoResult,
  kUnusable,      // It has errors.
  kUpstream,      // A parent has none.
  kNeedsNetwork,  // To tell, which the purpose does not allow.
  kCannotTell,    // A file, a variable or a cluster is out of reach.
  kRecipeChanged,
  kDamaged,
  kWasFused,   // And now its rows have to be stored.
  kUnchecked,  // Its result holds, but its rules may not. A run checks those by itself.
};

struct FreshnessVerdict {
  Staleness staleness = Staleness::kNone;
  std::string why_always;        // Why a run computes it though nothing has changed, if it does.
  std::string why_unchecked;     // For kUnchecked.
  size_t parent = 0;             // For kUpstream.
  std::optional<Error> error;    // For kCannotTell.
  std::optional<Recipe> recipe;  // If it was prepared.
  std::optional<store::Result> found;  // A result of that recipe, also for kWasFused.
  bool is_resumed = false;             // It is what the last run read from a database.
  bool is_valid = false;               // That result stands for the node.
};

class FreshnessWalk {
 public:
  enum class Purpose {
    kRun,      // Any result of the recipe will do. For the others, only the node's last.
    kStatus,   // What a run always computes is not valid, as for kRun.
    kDisplay,  // It is valid as long as nothing else has changed.
    kBinding,  // The same without the network, and each node gets the variables that are known.
  };

  FreshnessWalk(const CheckedFlow& checked, FreshnessEvidence& evidence, Purpose purpose)
      : checked_(checked), evidence_(evidence), purpose_(purpose) {}
  FreshnessWalk(const CheckedFlow& checked, FreshnessEvidence& evidence, const RunPlan& run)
      : checked_(checked),
        evidence_(evidence),
        purpose_(Purpose::kRun),
        is_forced_(run.force),
        resumes_(run.resume) {}

  // One step, for a caller that makes results as it goes. `inputs` has those of the parents that
  // have one, and `may_fuse` says that a fused result is enough.
  FreshnessVerdict Judge(size_t node, const store::Results& inputs, bool may_fuse = true) const;

  // By node index, for the `wanted` nodes and their ancestors. With a plan it goes a run's way,
  // past the nodes that are fused, for as long as no rows are needed to know a recipe. `results`
  // gets what stands for each node, in place of its verdict.
  std::vector<FreshnessVerdict> JudgeAll(std::vector<bool> wanted, store::Results& results,
                                         const RunPlan* plan = nullptr) const;

 private:
  Staleness Prepare(size_t node, const store::Results& inputs, FreshnessVerdict& verdict) const;
  bool NeedsNetwork(size_t node, const store::Results& inputs) const;
  Staleness Match(size_t node, bool may_fuse, FreshnessVerdict& verdict) const;

  const CheckedFlow& checked_;
  FreshnessEvidence& evidence_;
  Purpose purpose_;
  bool is_forced_ = false;
  bool resumes_ = false;
};

// For a staleness that the node's own results show, as in "parameter status changed". `last`
// is null when it has none.
std::string ExplainStaleness(const FreshnessVerdict& verdict, const store::Result* last);

}  // namespace weir::plan
