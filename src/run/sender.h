#pragma once

#include <string>
#include <vector>

#include "run/executor.h"
#include "run/open_flow.h"
#include "store/commit.h"

namespace weir {

// Takes what a flow's runs have committed to buckets, tables and clusters' views, and finishes what
// an earlier run left undelivered. The rows of a write reach their table once, however often it is
// tried.
class Sender {
 public:
  explicit Sender(OpenFlow& open) : open_(open) {}

  // Before a run computes anything. With `force`, rows are sent that may have arrived already.
  void FinishEarlier(bool force, RunReport& report);

  Outgoing Prepare(size_t node, StagedExport staged) const;
  Outgoing PrepareViews() const;
  // After the commit. What fails is noted in the report.
  void Send(Changes& changes, const Results& results, RunReport& report, Progress& progress);
  // Part of the transaction that has the run's last word. Forgets what no retry will need.
  void Conclude(const RunReport& report);

 private:
  enum class Aim { kDeliver, kFindOut };

  void Finish(Shipment& shipment);
  std::vector<Message> SendOne(Shipment& shipment, const Results& results, RunReport& report);
  std::vector<Message> Upload(const Shipment& shipment);
  // Whether `other` is an earlier write by its node, which may have had another name then.
  bool Follows(const Shipment& shipment, const Shipment& other) const;
  std::vector<EarlierAppend> AppendsBefore(const Shipment& shipment) const;
  std::vector<Message> WriteTable(Shipment& shipment, Aim aim);
  const ConnectionEntry& ConnectionOf(const Shipment& shipment);
  std::string WitnessOf(const Shipment& shipment) const;
  // After a failure, or instead of a try.
  void GiveUp(Shipment& shipment);
  void NoteFailure(const Error& error, const Shipment& shipment, NodeReport& outcome,
                   RunReport& report) const;

  OpenFlow& open_;
  bool is_forced_ = false;
  std::vector<Shipment> earlier_;
  std::vector<Shipment> spent_;  // Those that this run has sent, and those that they follow.
};

}  // namespace weir
