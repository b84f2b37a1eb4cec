#include "exec/kinds/kinds.h"
#include "exec/local_job.h"

namespace weir::exec {
namespace {

class QueryRunner : public KindRunner {
 public:
  void PlanJobs(const NodeWork& work, Attempt& attempt) const override {
    PlanLocalJob(work, attempt);
  }

  std::vector<store::Output> TakeOutputs(const NodeWork& work, const Attempt& attempt,
                                         const protocol::Reply& reply) const override {
    return StageOutputFiles(work, attempt, reply);
  }
};

}  // namespace

const KindRunner& RunnerFor(const graph::QueryNode& /*kind*/) {
  static const QueryRunner runner;
  return runner;
}

}  // namespace weir::exec
