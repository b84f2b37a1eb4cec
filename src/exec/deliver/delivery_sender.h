#pragma once

#include <string>
#include <vector>

#include "exec/deliver/staged_exports.h"
#include "exec/node_preparer.h"
#include "exec/progress.h"
#include "exec/run_report.h"
#include "store/commit.h"

namespace weir::exec {

// Takes what a flow's runs have committed to buckets, tables and clusters' views, and finishes what
// an earlier run left undelivered. The rows of a write reach their table once, however often it is
// tried.
class DeliverySender {
 public:
  DeliverySender(RunServices& services, const NodePreparer& preparer)
      : services_(services), preparer_(preparer) {}

  // Before a run computes anything. With `force`, rows are sent that may have arrived already.
  void FinishEarlier(bool force, RunReport& report);

  store::Outgoing Prepare(size_t node, StagedExport staged) const;
  store::Outgoing PrepareViews() const;
  // After the commit. What fails is noted in the report.
  void Send(store::Changes& changes, const store::Results& results, RunReport& report,
            Progress& progress);
  // Part of the transaction that has the run's last word. Forgets what no retry will need.
  void ForgetFinished(const RunReport& report);

 private:
  enum class Aim { kDeliver, kFindOut };

  void Finish(store::Delivery& delivery);
  std::vector<Message> SendOne(store::Delivery& delivery, const store::Results& results,
                               RunReport& report);
  std::vector<Message> Upload(const store::Delivery& delivery);
  // Whether `other` is an earlier write by its node, which may have had another name then.
  bool Follows(const store::Delivery& delivery, const store::Delivery& other) const;
  std::vector<protocol::EarlierAppend> AppendsBefore(const store::Delivery& delivery) const;
  std::vector<Message> WriteTable(store::Delivery& delivery, Aim aim);
  const graph::ConnectionEntry& ConnectionOf(const store::Delivery& delivery);
  std::string WitnessOf(const store::Delivery& delivery) const;
  // After a failure, or instead of a try.
  void GiveUp(store::Delivery& delivery);
  void NoteFailure(const Error& error, const store::Delivery& delivery, store::NodeReport& outcome,
                   RunReport& report) const;

  RunServices& services_;
  const NodePreparer& preparer_;
  bool is_forced_ = false;
  std::vector<store::Delivery> earlier_;
  std::vector<store::Delivery> spent_;  // Those that this run has sent, and those that they follow.
};

}  // namespace weir::exec
