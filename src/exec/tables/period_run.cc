#include "exec/tables/period_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "exec/local_job.h"
#include "exec/tables/table_job.h"

namespace weir::exec {
namespace {

// Each period of a backfill tends to say the same.
constexpr size_t kMostMessages = 20;

}  // namespace

PeriodRun::PeriodRun(const NodeWork& work, NodePreparer& preparer, plan::Recipe recipe,
                     Progress& progress)
    : work_(work),
      preparer_(preparer),
      recipe_(std::move(recipe)),
      progress_(progress),
      parts_(OpenParts(work, recipe_)),
      periods_(FindDuePeriods(work.services, work.index, parts_)) {
  for (const Backfill& backfill : periods_.backfills)
    backfills_.push_back(RememberBackfill(backfill, parts_));
  for (const DuePeriods::Due& due : periods_.due) {
    const store::KeptPart* kept = due.is_lookback ? nullptr : parts_.FindInUse(KeyOf(due));
    if (kept != nullptr) rows_[due.period] = *kept;
  }
  // Had the table taken them, the last of these would be within its lookback now.
  for (int64_t left = work.node().table.value().lookback; left > 0 && !rows_.empty(); --left)
    rows_.erase(std::prev(rows_.end()));
  resumed_ = rows_.size();
  // A table that has no period yet gets its columns from a period without length.
  if (periods_.due.empty() && work.services.tables().Before(work.index) == nullptr)
    periods_.due.push_back({{calendar().first().start, calendar().first().start}, true});
}

const graph::Calendar& PeriodRun::calendar() const {
  return work_.node().table.value().calendar.value();
}

// A guard has judged only these inputs, so rows from others must not be taken.
std::string PeriodRun::KeyOf(const DuePeriods::Due& due) const {
  RunTables& tables = work_.services.tables();
  const store::TableRecord* table = tables.stored().Find(work_.node().id);
  std::string text = fmt::format("period {} {} {} {} {} {}", due.period.start, due.period.end,
                                 due.asked_at, periods_.code, table != nullptr ? table->current : 0,
                                 tables.IsRebuilt(work_.index));
  for (const size_t parent : work_.node().parents) {
    for (const store::Output& output : work_.results[parent].value().outputs)
      text += output.version;
  }
  return Digest(text);
}

std::optional<Attempt> PeriodRun::NextAttempt() {
  const size_t most_at_work = size_t{2} * work_.services.worker_settings().parallel_jobs;
  while (next_ < periods_.due.size() && rows_.contains(periods_.due[next_].period)) ++next_;
  if (!report_.errors.empty() || has_planned_last_) return std::nullopt;
  if (next_ == periods_.due.size()) return at_work_ == 0 ? std::optional(PlanLast()) : std::nullopt;
  if (at_work_ >= most_at_work) return std::nullopt;
  progress_.PeriodsDone(work_.node().id, rows_.size(), periods_.due.size());
  try {
    Attempt attempt = PlanPeriod(periods_.due[next_].period);
    ++next_;
    ++at_work_;
    return attempt;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kFailed) throw;
    Fail(periods_.due[next_].period, error.diagnostics());
    return std::nullopt;
  }
}

Attempt PeriodRun::PlanPeriod(const graph::Period& period) {
  Attempt attempt{
      .node = work_.index,
      .recipe = preparer_.PreparePeriod(work_.index, period, NodePreparer::Queries::kOutput),
      .period = period};
  attempt = PlanAttempt(work_, std::move(attempt));
  for (const protocol::LoadJob& load : attempt.loads)
    attempt.RequireLocalJob().spent_files.push_back(load.path);
  return attempt;
}

void PeriodRun::Fail(const graph::Period& period, std::vector<Diagnostic> errors) {
  if (!report_.errors.empty()) return;
  for (Diagnostic& error : errors)
    error.message =
        fmt::format("in the period {}: {}", calendar().Label(period.start), error.message);
  report_.errors = std::move(errors);
}

void PeriodRun::Take(const Attempt& attempt, const protocol::Reply& reply,
                     store::NodeReport report) {
  const graph::Period& period = attempt.period.value();
  --at_work_;
  for (Message& message : report.messages) {
    const bool is_news = std::ranges::count(report_.messages, message.text, &Message::text) == 0;
    const bool matters = message.level != MessageLevel::kInfo || rows_.size() == resumed_;
    if (is_news && matters && report_.messages.size() < kMostMessages)
      report_.messages.push_back(std::move(message));
  }
  if (!report.errors.empty()) return Fail(period, std::move(report.errors));
  const protocol::TaskResult& stored = std::get<protocol::NodeResult>(reply.body).tasks.at(0);
  const auto due = std::ranges::lower_bound(periods_.due, period, {}, &DuePeriods::Due::period);
  parts_.Keep(rows_[period] = {KeyOf(*due), stored.digest, static_cast<int64_t>(stored.rows),
                               stored.schema},
              std::get<protocol::NodeJob>(attempt.job.value()).tasks.at(0).path);
  progress_.PeriodsDone(work_.node().id, rows_.size(), periods_.due.size());
}

std::optional<store::NodeReport> PeriodRun::TakeFailure() {
  if (report_.errors.empty() || at_work_ > 0 || std::exchange(has_planned_last_, true))
    return std::nullopt;
  report_.status = store::NodeStatus::kFailed;
  for (Backfill& backfill : periods_.backfills) {
    backfill.has_failed = true;
    RememberBackfill(backfill, parts_);
  }
  if (!rows_.empty()) {
    report_.messages.push_back(
        {MessageLevel::kInfo,
         fmt::format("the table is as it was; the next run goes on after {} of {}",
                     WithSeparators(rows_.size()), Counted(periods_.due.size(), "period"))});
  }
  return std::move(report_);
}

// To its tests, the period is all of the table's.
Attempt PeriodRun::PlanLast() {
  const graph::Period all{calendar().first().start, periods_.finished.empty()
                                                        ? calendar().first().start
                                                        : periods_.finished.back().end};
  preparer_.PreparePeriod(work_.index, all, NodePreparer::Queries::kChecks);
  Attempt attempt = PlanAttempt(
      work_, Attempt{.node = work_.index, .recipe = recipe_, .is_last_of_periods = true});
  attempt.files.clear();  // No recipe of periods has them.
  has_planned_last_ = true;
  Splice(AddAccumulation(work_, attempt));
  return attempt;
}

// A held period goes if any that was computed overlaps it. They differ after a new zone or length.
void PeriodRun::Splice(protocol::Accumulation& job) {
  const store::TableState* before = work_.services.tables().Before(work_.index);
  const std::vector<store::HeldPeriod> earlier =
      before != nullptr ? before->periods : std::vector<store::HeldPeriod>();
  std::vector<store::HeldPeriod> replaced;
  auto old = earlier.begin();
  uint64_t position = 0;
  const auto pass = [&](int64_t store::HeldPeriod::*edge, int64_t below,
                        std::vector<store::HeldPeriod>& into) {
    for (; old != earlier.end() && (*old).*edge < below; ++old)
      position += static_cast<uint64_t>(into.emplace_back(*old).rows);
  };
  for (const auto& [period, part] : rows_) {
    pass(&store::HeldPeriod::end, period.start + 1, held_);
    const uint64_t begin = position;
    pass(&store::HeldPeriod::start, period.end, replaced);
    const bool has_length = period.start < period.end;
    const protocol::StoredPart file{part.object,
                                    work_.services.store().objects().PathOf(part.object),
                                    has_length ? static_cast<uint64_t>(part.rows) : 0};
    job.splices.push_back({begin, position, {.schema = part.note, .parts = {file}}});
    if (has_length) held_.push_back({period.start, period.end, part.rows});
  }
  pass(&store::HeldPeriod::start, INT64_MAX, held_);
  job.has_taken_batch = rows_.empty();
  job.replaces_all = replaced.size() == earlier.size() && (periods_.is_new_code || earlier.empty());
  if (!work_.services.tables().AcceptsDrift()) RefuseEmptied(replaced);
}

void PeriodRun::RefuseEmptied(const std::vector<store::HeldPeriod>& replaced) {
  for (const store::HeldPeriod& old : replaced) {
    int64_t rows = 0;
    for (auto now = std::make_reverse_iterator(rows_.lower_bound({old.end, 0}));
         now != rows_.rend() && now->first.end > old.start; ++now)
      rows += now->second.rows;
    if (old.rows == 0 || rows > 0) continue;
    has_ended_ = true;
    backfills_.clear();  // Or one that reaches back too far would fail every later run.
    throw Error(
        Error::Kind::kFailed,
        {Diagnose(
            "emptied-period", work_.node().table.value().location,
            fmt::format("the period {} had {}, and now has none", calendar().Label(old.start),
                        Counted(static_cast<uint64_t>(old.rows), "row")),
            fmt::format("if the source has purged it, set 'from' after it, which keeps its rows; "
                        "if it is empty now, run with --accept-drift, or start the table afresh "
                        "with --rebuild {}",
                        work_.node().id))});
  }
}

void PeriodRun::AddTo(store::NodeReport& report) {
  has_ended_ = true;
  report.milliseconds = stopwatch_.Milliseconds();
  if (const size_t count = periods_.finished.empty() ? 0 : periods_.due.size()) {
    report_.messages.push_back(
        {MessageLevel::kInfo,
         fmt::format("computed {} of {}{}{}", WithSeparators(count - resumed_),
                     Counted(periods_.finished.size(), "period"),
                     periods_.is_new_code ? ", since its code changed" : "",
                     resumed_ > 0 ? fmt::format(", and took {} from a run that was stopped",
                                                WithSeparators(resumed_))
                                  : "")});
  }
  const store::TableState* before = work_.services.tables().Before(work_.index);
  if (before != nullptr && before->code_above != periods_.code_above &&
      periods_.due.size() < periods_.finished.size()) {
    report_.messages.push_back({MessageLevel::kWarning,
                                "the code of a node above it has changed, and only a backfill "
                                "computes the earlier periods again"});
  }
  report.messages.insert(report.messages.begin(), report_.messages.begin(), report_.messages.end());
}

void PeriodRun::AddTo(RunTables::Next& next, std::vector<std::string> parts_in_use) {
  next.state.code = periods_.code;
  next.state.code_above = periods_.code_above;
  next.state.periods = held_;
  next.is_backfill = std::ranges::any_of(
      periods_.due, [](const DuePeriods::Due& due) { return due.asked_at != 0; });
  parts_in_use_ = std::move(parts_in_use);
}

void PeriodRun::Close(bool is_interrupted) {
  if (work_.results[work_.index]) {
    parts_.Finish(parts_in_use_);
  } else if (has_ended_ && !is_interrupted) {
    parts_.Finish(backfills_);
  }
}

}  // namespace weir::exec
