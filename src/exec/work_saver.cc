#include "exec/work_saver.h"

#include <cstdlib>
#include <utility>

namespace weir::exec {
namespace {

bool IsSavingDue(int64_t waited, int64_t last_save) {
  constexpr int64_t kLeastWait = 1000;
  constexpr int64_t kWorkForEachSave = 10;
  static const bool is_eager = std::getenv("WEIR_SAVE_AT_ONCE") != nullptr;
  return is_eager || waited >= std::max(kLeastWait, kWorkForEachSave * last_save);
}

}  // namespace

bool IsDatabaseRead(const plan::SqlTraits& traits) {
  return traits.volatility == plan::kReadsDatabase;
}

void WorkSaver::Begin() {
  if (!since_unsaved_) since_unsaved_.emplace();
}

void WorkSaver::NoteResult(size_t node) {
  nodes_.push_back(node);
  Begin();
}

void WorkSaver::SaveIfDue(store::Results& results) {
  if (!since_unsaved_ || !IsSavingDue(since_unsaved_->Milliseconds(), last_save_milliseconds_))
    return;
  const Stopwatch stopwatch;
  std::vector<store::FinishedResult> finished;
  for (const size_t node : std::exchange(nodes_, {})) {
    std::optional<store::Result>& result = results[node];
    if (result && !result->IsInCluster())
      finished.push_back(
          {preparer_.nodes()[node].id, &*result, IsDatabaseRead(preparer_.traits()[node])});
  }
  store::SaveFinished(services_.store(), services_.flow_id(), finished,
                      services_.parts().TakeChanges());
  last_save_milliseconds_ = stopwatch.Milliseconds();
  since_unsaved_.reset();
}

}  // namespace weir::exec
