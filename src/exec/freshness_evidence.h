#pragma once

#include "exec/last_published_types.h"
#include "exec/node_preparer.h"
#include "exec/run_services.h"
#include "plan/freshness.h"

namespace weir::exec {

// Answers the freshness walk from the project's store and the files as they are now.
class ProjectEvidence : public plan::FreshnessEvidence {
 public:
  ProjectEvidence(RunServices& services, NodePreparer& preparer)
      : services_(services), preparer_(preparer) {}

  plan::Recipe Prepare(size_t node, const store::Results& inputs) override;
  const plan::SqlTraits& TraitsOf(size_t node) const override;
  std::string WhyAlways(size_t node, const std::optional<plan::Recipe>& recipe) override;
  const std::optional<store::Result>& LastResultOf(size_t node) const override;
  bool IsIntact(const store::Result& result) override;
  std::optional<store::Result> FindResult(const std::string& key) override;
  std::optional<store::Result> FindLastRead(size_t node, const std::string& key) override;
  std::string WhyUnchecked(size_t node, const store::Result& result,
                           const store::Results& inputs) override;
  bool IsFitForRun(size_t node, const store::Result& result) override;

 private:
  RunServices& services_;
  NodePreparer& preparer_;
  std::optional<LastPublishedTypes> types_;
};

}  // namespace weir::exec
