#include "exec/kinds/kinds.h"
#include "exec/local_job.h"

namespace weir {
namespace {

class QueryRunner : public KindRunner {
 public:
  void PlanJobs(const NodeWork& work, Attempt& attempt) const override {
    PlanLocalJob(work, attempt);
  }

  std::vector<Output> TakeOutputs(const NodeWork& work, const Attempt& attempt,
                                  const Reply& reply) const override {
    return StageOutputFiles(work, attempt, reply);
  }
};

}  // namespace

const KindRunner& RunnerFor(const QueryNode& /*kind*/) {
  static const QueryRunner runner;
  return runner;
}

}  // namespace weir
