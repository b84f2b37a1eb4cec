#pragma once

#include <map>
#include <optional>
#include <vector>

#include "worker/readers/layout/total_candidate.h"

namespace weir::worker {

// Finds the totals and subtotals among the rows of a table. A row is one only if a label, or the
// lack of any, says so and its numbers are the sums of the rows above it, or of those below.
class TotalsFinder {
 public:
  // Enough of a row to leave it out and to name it.
  struct Mention {
    uint64_t number = 0;
    uint64_t line = 0;
    std::string text;
  };

  struct Verdict {
    std::vector<Mention> totals;
    std::optional<Mention> doubtful;
    std::string doubt;  // Follows the row in a sentence.
  };

  explicit TotalsFinder(const TableHead& head);

  std::optional<TotalCandidate> Classify(const FileRow& row) const {
    return AsTotalCandidate(row, previous_, head_);
  }
  // Returns whether the row is a sum of rows above it.
  bool AddCandidate(const FileRow& row, const TotalCandidate& candidate);
  // For a row that is no candidate.
  void Accumulate(const FileRow& row);
  // Here a group may start: after a blank row, a heading or a repeated header.
  void Break();

  // `takes_labels` leaves out a doubtful row too, on its label alone.
  Verdict Finish(bool takes_labels) &&;

 private:
  // The sums of all data so far: for each field, with a decimal point and with a decimal comma.
  struct Sums {
    std::vector<long double> values;
    uint64_t rows = 0;
  };

  // The candidates that share one label, or have none.
  struct Group {
    std::vector<Mention> adding;
    std::vector<Mention> others;
    uint64_t other_count = 0;
    uint64_t most_addends = 0;  // Of any one of them.
    bool is_certain = false;
  };

  // A labelled row that may be the sum of those below it.
  struct Pending {
    FileRow row;
    TotalCandidate candidate;
    std::string label;
    Sums after;
  };

  bool AddsUp(const FileRow& row, const TotalCandidate& candidate, const Sums& from) const;
  // The number of rows that it adds up, or 0.
  uint64_t Prove(const FileRow& row, const TotalCandidate& candidate, const Group& group);
  bool ProveFromBelow(const Pending& pending);
  void JudgeLabelled(Group& group, bool takes_labels, Verdict& verdict);
  void JudgeUnlabelled(Group& group, bool takes_labels, Verdict& verdict);

  const TableHead& head_;
  Sums sums_;
  std::vector<Sums> starts_;      // Where a total may begin: the top, and after each break.
  std::vector<Sums> run_starts_;  // For each field, where its present value began.
  std::vector<std::string> previous_;
  std::map<std::string, Group> groups_;
  std::optional<Pending> first_pending_;
  std::optional<Pending> last_pending_;
  struct {
    uint64_t number = UINT64_MAX;
    uint64_t addends = 0;
    bool is_plainly_labelled = false;
  } last_;  // The last row that has numbers.
};

}  // namespace weir::worker
