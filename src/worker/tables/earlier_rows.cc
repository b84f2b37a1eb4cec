#include "worker/tables/earlier_rows.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

const protocol::LoadedColumn* Find(const std::vector<protocol::LoadedColumn>& columns,
                                   const std::string& name) {
  const auto found = std::ranges::find_if(
      columns, [&](const protocol::LoadedColumn& column) { return SameWord(column.name, name); });
  return found != columns.end() ? &*found : nullptr;
}

// The condition that the earlier table `a` and the new one `b` agree in it.
std::string Same(const protocol::LoadedColumn& column) {
  return fmt::format("TRY_CAST(a.{0} AS {1}) IS NOT DISTINCT FROM b.{0}",
                     lang::QuoteName(column.name), column.type);
}

}  // namespace

EarlierRows::EarlierRows(SourceReader& reader, const std::vector<protocol::LoadedColumn>& columns)
    : reader_(reader),
      job_(reader.job()),
      earlier_(job_.before.value().columns),
      columns_(columns) {}

uint64_t EarlierRows::Count(const std::string& rows) {
  return reader_.connection().Count(rows);
}

std::string EarlierRows::Match(bool by_whole_row) const {
  const std::vector<std::string> identity = IdentityOf(job_.increment);
  std::vector<std::string> same;
  for (const protocol::LoadedColumn& column : columns_) {
    const bool identifies = std::ranges::any_of(identity, [&](const std::string& other) {
      return SameWord(other, lang::QuoteName(column.name));
    });
    const bool is_new = Find(earlier_, column.name) == nullptr;
    if (identifies && is_new) {
      throw JobError(fmt::format("the earlier rows have no column '{}' to be kept by", column.name),
                     AdviseFullLoad(job_) + ", which drops those that the source no longer has");
    }
    if (identifies || (by_whole_row && !is_new)) same.push_back(Same(column));
  }
  return Join(same, " AND ");
}

std::string EarlierRows::Gone() {
  return fmt::format("(SELECT a.* FROM {} a ANTI JOIN {} b ON {})", reader_.Earlier(),
                     reader_.target().table(), Match(false));
}

std::string EarlierRows::Unmatched(Side side) {
  std::vector<std::string> shared;
  for (const protocol::LoadedColumn& column : columns_) {
    if (Find(earlier_, column.name) != nullptr) shared.push_back(lang::QuoteName(column.name));
  }
  std::string first = WithCopyNumbers(reader_.Earlier(), shared) + " a";
  std::string second = WithCopyNumbers(reader_.target().table(), shared) + " b";
  if (side == Side::kNew) std::swap(first, second);
  return "(" + reader_.connection().Materialize(WithoutPartners(first, second, Match(true))) + ")";
}

// Without a key, only whole rows tell which went. But a changed query may give old rows in a new
// form, and any row that is neither known nor at the end may be one.
std::string EarlierRows::Purged() {
  if (!job_.increment.key.empty()) return "(" + reader_.connection().Materialize(Gone()) + ")";
  std::string lacking = Unmatched(Side::kEarlier);
  if (job_.continues || Count(lacking) == 0) return lacking;
  const std::string added = Unmatched(Side::kNew);
  if (job_.increment.accepts_drift)
    return fmt::format("(SELECT a.* FROM {} a ANTI JOIN {} b ON {})", lacking, added, Match(false));
  const protocol::LoadedColumn& cursor =
      columns_[FindColumn(columns_, job_.increment.cursor, "cursor")];
  const uint64_t doubtful =
      Count(fmt::format("{0} WHERE {1} < (SELECT max(TRY_CAST({1} AS {2})) FROM {3})", added,
                        lang::QuoteName(cursor.name), cursor.type, reader_.Earlier())) +
      Count(fmt::format("{} b SEMI JOIN {} a ON {}", added, lacking, Match(false)));
  if (doubtful == 0) return lacking;
  throw JobError(
      "without a key, rows that the query now gives in another form cannot be told from kept ones",
      "name a key before you change the query; or " + AdviseDrift(job_) +
          ", which replaces the kept rows that share a cursor with such a row");
}

// Under another key, a kept row that is replaced may have nothing to do with the one that does it.
void EarlierRows::RefuseReplacedRows() {
  const uint64_t lost = Count(fmt::format("{} a SEMI JOIN {} b ON {}", Unmatched(Side::kEarlier),
                                          reader_.target().table(), Match(false)));
  if (lost == 0) return;
  throw JobError(
      fmt::format("under the new key or cursor, other rows would replace {} that may be kept",
                  Counted(lost, "row")),
      VerbFor(job_) +
          " under the old ones first, and name a key that tells all rows apart; or give up "
          "those rows with --accept-drift");
}

// A changed query may give its rows other keys. They then meet earlier rows with other cursors.
// Updates do so too, but they move the cursor forward, and seldom that of most rows.
void EarlierRows::RefuseRemappedKeys() {
  const protocol::LoadedColumn& cursor =
      columns_[FindColumn(columns_, job_.increment.cursor, "cursor")];
  const auto meeting = [&](const std::string& also) {
    return Count(fmt::format("{} b SEMI JOIN {} a ON {} AND {}", reader_.target().table(),
                             reader_.Earlier(), Match(false), also));
  };
  const std::string moved = fmt::format("NOT ({})", Same(cursor));
  const uint64_t others = meeting(moved);
  if (others == 0) return;
  const std::string went_back =
      fmt::format("TRY_CAST(a.{0} AS {1}) > b.{0}", lang::QuoteName(cursor.name), cursor.type);
  if (meeting(went_back) == 0 && (others == 1 || 2 * others <= meeting("true"))) return;
  throw JobError(fmt::format("the changed query gives the keys of {} to rows with other cursors, "
                             "which may be other rows",
                             Counted(others, "published row")),
                 VerbFor(job_) +
                     " under the old query first, and give no row the key of another; or give "
                     "up those rows with --accept-drift");
}

bool EarlierRows::AreMostlyOthers(uint64_t least) {
  const auto matching = [&](bool by_whole_row) {
    return Count(fmt::format("{} b SEMI JOIN {} a ON {}", reader_.target().table(),
                             reader_.Earlier(), Match(by_whole_row)));
  };
  const uint64_t known = matching(false);
  const uint64_t others = known - matching(true);
  return others >= least && 2 * others > known;
}

uint64_t EarlierRows::CountGone() {
  return Count(Gone());
}

void EarlierRows::RefuseReusedKeys(Restart restart) {
  const std::optional<std::string> key = NumberKeyOf(columns_, job_.increment);
  const bool have_fallen = key && IsHighestBelow(reader_.connection(), *key,
                                                 reader_.target().table(), reader_.Earlier());
  if (restart == Restart::kOfKeys && !have_fallen) return;
  if (!AreMostlyOthers(have_fallen ? 1 : 2)) return;
  throw JobError(
      "the source's keys seem to have started again, so new rows would overwrite kept ones",
      "give the new rows keys of their own in the query, as with id + 1000000; or, if they are the "
      "same rows, " +
          AdviseDrift(job_));
}

void EarlierRows::RefuseLostColumns(const std::string& kept) {
  for (const protocol::LoadedColumn& column : earlier_) {
    if (Find(columns_, column.name) != nullptr) continue;
    const uint64_t rows =
        Count(fmt::format("{} WHERE {} IS NOT NULL", kept, lang::QuoteName(column.name)));
    if (rows == 0) continue;
    throw JobError(fmt::format("column '{}' is gone, and its values in {} would be lost",
                               column.name, Counted(rows, "kept row")),
                   "select a column under that name, or " + AdviseDrift(job_));
  }
}

uint64_t EarlierRows::Keep() {
  const bool has_key = !job_.increment.key.empty();
  if (has_key && !job_.continues && !job_.increment.accepts_drift)
    job_.has_other_key ? RefuseReplacedRows() : RefuseRemappedKeys();
  if (!has_key && job_.continues && AreMostlyOthers()) {
    throw JobError("most rows have changed without their cursor, and would be kept twice",
                   "name a key, or take columns such as now() out of the query");
  }
  const std::string kept = Purged();
  if (!job_.increment.accepts_drift) RefuseLostColumns(kept);
  std::vector<std::string> names;
  for (const protocol::LoadedColumn& column : columns_) {
    const protocol::LoadedColumn* earlier = Find(earlier_, column.name);
    if (earlier == nullptr) continue;
    const std::string& name = names.emplace_back(lang::QuoteName(column.name));
    if (earlier->type == column.type ||
        Count(fmt::format("{0} WHERE TRY_CAST(TRY_CAST({1} AS {2}) AS {3}) IS DISTINCT FROM {1}",
                          kept, name, column.type, earlier->type)) == 0) {
      continue;
    }
    throw JobError(
        fmt::format("column '{}' is now a {}, which cannot hold the values of the kept rows",
                    column.name, column.type),
        fmt::format("cast it to a {} in the query, or, to drop those rows, {}", earlier->type,
                    AdviseFullLoad(job_)));
  }
  return reader_.connection().Execute(fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2}",
                                                  reader_.target().table(), Join(names, ", "),
                                                  kept));
}

}  // namespace weir::worker
