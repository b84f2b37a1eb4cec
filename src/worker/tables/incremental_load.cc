// The table starts as the last load left it. Then, in one snapshot where the source has them:
//
// 1. The rows from the watermark on are fetched, and replace those with their keys.
// 2. The source's keys and cursors are compared with the table's, in the ranges that differ.
//    Without a key, whole rows are.
// 3. Rows that the source lacks are removed, and rows that the table lacks are fetched.
//
// Whatever these steps cannot account for makes it a full load.

#include "worker/tables/incremental_load.h"

#include <fmt/core.h>

#include <numeric>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/tables/earlier_rows.h"
#include "worker/tables/increments.h"
#include "worker/tables/ranges.h"

namespace weir::worker {
namespace {

// Its text follows "loaded in full, since".
class NeedsFullLoad : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool Alike(const std::vector<protocol::LoadedColumn>& a,
           const std::vector<protocol::LoadedColumn>& b,
           std::string protocol::LoadedColumn::*field) {
  return std::ranges::equal(a, b, {}, field, field);
}

// A type may depend on the values, as that of an unbounded number does.
void RequireSameTypes(const std::vector<protocol::LoadedColumn>& fetched,
                      const std::vector<protocol::LoadedColumn>& columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (fetched.at(i).type == columns[i].type) continue;
    throw NeedsFullLoad(fmt::format("a value of column '{}' needs another type", columns[i].name));
  }
}

std::vector<std::string> NamesOf(const std::vector<protocol::LoadedColumn>& columns) {
  std::vector<std::string> names;
  for (const protocol::LoadedColumn& column : columns)
    names.push_back(lang::QuoteName(column.name));
  return names;
}

class IncrementalLoad {
 public:
  IncrementalLoad(SourceReader& reader, const std::string& query)
      : reader_(reader),
        connection_(reader.connection()),
        job_(reader.job()),
        increment_(job_.increment),
        query_(query),
        target_(reader.target()),
        cursor_(lang::QuoteName(increment_.cursor)),
        identity_(IdentityOf(increment_)) {}

  protocol::Transferred Run() && {
    bool is_whole = false;
    try {
      is_whole = job_.continues && job_.before.value().watermark;
      if (is_whole) CatchUp();
    } catch (const NeedsFullLoad& reason) {
      result_ = {.messages = {{MessageLevel::kInfo,
                               fmt::format("loaded in full, since {}", reason.what())}}};
      is_whole = false;
    }
    if (!is_whole) LoadInFull();
    result_.table.name = job_.table;
    result_.table.keeps_deleted = increment_.keeps_deleted;
    result_.table.rows = Count(target_.Rows());
    SetWatermark();
    return std::move(result_);
  }

 private:
  bool HasKey() const { return !increment_.key.empty(); }
  const protocol::LoadedColumn& CursorColumn() const {
    return result_.table.columns[FindColumn(result_.table.columns, increment_.cursor, "cursor")];
  }

  uint64_t Count(const std::string& rows) { return connection_.Count(rows); }
  // Returns a table of the query's rows.
  std::string Store(const std::string& query) { return "(" + connection_.Materialize(query) + ")"; }
  void Note(MessageLevel level, std::string text) {
    result_.messages.push_back({level, std::move(text)});
  }

  // Leaves one row for each key.
  void Admit(const FetchedRows& fetched) {
    for (const Message& note : fetched.notes) result_.messages.push_back(note);
    is_ordered_ &=
        !fetched.unordered.contains(FindColumn(fetched.columns, increment_.cursor, "cursor"));
    if (const uint64_t repeated = KeepOnePerKey(connection_, fetched.table, increment_)) {
      Note(MessageLevel::kWarning,
           fmt::format("left out {} whose key another row has, with a cursor at least as high",
                       Counted(repeated, "row")));
    }
  }

  // Without a key, a row that changed cannot be told from one that went, so only this counts.
  uint64_t Shrinkage() {
    const uint64_t published = job_.before.value().rows;
    return published - std::min(published, Count(target_.Rows()));
  }

  void RefuseMassRemoval(uint64_t removed) const {
    const uint64_t rows = job_.before.value().rows;
    if (2 * removed <= rows) return;
    const bool in_flow = !increment_.node.empty();
    throw JobError(
        fmt::format("this {} would remove {} of the {} that {}", VerbFor(job_),
                    Counted(removed, "row"), Counted(rows, "row"),
                    in_flow ? "the table has" : "are published"),
        fmt::format("if the source is right, {}; if it purges old rows, set {}",
                    AdviseFullLoad(job_), in_flow ? "deletes: keep" : R"(deletes = "keep")"));
  }

  void NoteRemoved(uint64_t removed) {
    if (removed > 0)
      Note(MessageLevel::kInfo,
           fmt::format("removed {} that the source no longer has", Counted(removed, "row")));
  }

  void NoteLate(uint64_t rows) {
    if (rows > 0)
      Note(MessageLevel::kInfo,
           fmt::format("fetched {} that changed below the watermark", Counted(rows, "row")));
  }

  void LoadInFull() {
    is_ordered_ = true;
    const FetchedRows fetched = reader_.ReadAll(query_);
    result_.table.columns = fetched.columns;
    Admit(fetched);
    if (!job_.before) return;
    EarlierRows earlier(reader_, result_.table.columns);
    if (increment_.keeps_deleted) {
      if (restart_ && HasKey() && !increment_.accepts_drift) earlier.RefuseReusedKeys(*restart_);
      if (const uint64_t kept = earlier.Keep())
        Note(MessageLevel::kInfo,
             fmt::format("kept {} that the source no longer has", Counted(kept, "row")));
    } else if (job_.continues) {
      const uint64_t removed = HasKey() ? earlier.CountGone() : Shrinkage();
      RefuseMassRemoval(removed);
      NoteRemoved(removed);
    }
  }

  void CatchUp() {
    const protocol::LoadedTable& before = job_.before.value();
    result_.table.columns = before.columns;
    target_.GoOn();
    Since since = LowerBound(connection_, before, increment_);
    const FetchedRows newer = FetchSince(since);
    CheckCursorWentOn(newer);
    if (increment_.keeps_deleted) CheckKeysWentOn(newer);
    Note(MessageLevel::kInfo,
         fmt::format("fetched {} with {} from {} on", Counted(newer.rows, "row"), increment_.cursor,
                     since.bound));
    Admit(newer);
    if (!increment_.reconciles && HasKey() &&
        Count(fmt::format("{0} a SEMI JOIN {1} b ON {2} AND a.{3} IS NULL AND b.{3} IS NOT NULL",
                          newer.table, target_.Rows(), Agree(identity_), cursor_)) > 0) {
      // That may be a change to the row, or an older row beside it.
      throw NeedsFullLoad("a row without a cursor has the key of one that had a cursor");
    }
    // Rows without a cursor come each time, and without a key nothing else says that one got one.
    if (!HasKey() && !increment_.keeps_deleted)
      target_.Remove(fmt::format("(SELECT NULL::{} AS {})", CursorColumn().type, cursor_),
                     identity_);
    Merge(newer.table);
    if (increment_.reconciles) Reconcile(since.columns);
  }

  // Fills in the columns, anew for each read, since they note the values that they see.
  FetchedRows FetchSince(Since& since) {
    if (IsTime(since.kind) &&
        (since.bound.starts_with("0000") || since.watermark.find("(BC)") != std::string::npos))
      throw NeedsFullLoad("it would have to fetch from before the year 1");
    since.columns = reader_.driver_thread().Ask(
        [query = query_](Driver& driver) { return driver.Describe(query); });
    const std::vector<protocol::LoadedColumn>& columns = result_.table.columns;
    const std::vector<protocol::LoadedColumn> described = NameColumns(since.columns);
    if (!Alike(described, columns, &protocol::LoadedColumn::name) ||
        !Alike(described, columns, &protocol::LoadedColumn::source_type)) {
      throw NeedsFullLoad("its columns changed");
    }
    FetchedRows fetched = reader_.ReadSince(query_, since);
    RequireSameTypes(fetched.columns, columns);
    return fetched;
  }

  // Numbers that start again give old keys and cursors to new rows, which no comparison of the two
  // would show. The last row shows it: it is gone or is another, and its cursor has not risen.
  void CheckCursorWentOn(const FetchedRows& newer) {
    const protocol::LoadedColumn& cursor = CursorColumn();
    if (KindOf(cursor.type) != sql::ConstantKind::kNumber) return;
    const std::string watermark = fmt::format(
        "CAST({} AS {})", lang::QuoteText(job_.before.value().watermark.value()), cursor.type);
    const std::string last =
        Store(fmt::format("FROM {} WHERE {} = {}", target_.Rows(), cursor_, watermark));
    const bool went_back =
        Count(fmt::format("{} WHERE {} >= {}", newer.table, cursor_, watermark)) == 0;
    const bool is_another = Count(last) == 1 &&
                            Count(fmt::format("{0} a SEMI JOIN {1} b ON {2} AND a.{3} = b.{3}",
                                              last, newer.table, Agree(identity_), cursor_)) == 1 &&
                            Count(fmt::format("(FROM {} EXCEPT FROM {})", last, newer.table)) == 1;
    if (!went_back && !is_another) return;
    restart_ = Restart::kOfCursor;
    throw NeedsFullLoad("its cursor may have started again");
  }

  // Ids that start again under a cursor that goes on look like an update of all the lowest ids.
  void CheckKeysWentOn(const FetchedRows& newer) {
    const std::optional<std::string> key = NumberKeyOf(result_.table.columns, increment_);
    if (!key || !IsHighestBelow(connection_, *key, newer.table, target_.Rows())) return;
    const std::string lowest = fmt::format("(FROM {0} WHERE {1} <= (SELECT max({1}) FROM {2}))",
                                           target_.Rows(), *key, newer.table);
    const uint64_t updated =
        Count(fmt::format("{0} a SEMI JOIN {1} b ON {2} AND a.{3} IS DISTINCT FROM b.{3}", lowest,
                          newer.table, Agree(identity_), cursor_));
    if (updated < 2 || updated < Count(lowest)) return;
    restart_ = Restart::kOfKeys;
    throw NeedsFullLoad("its keys may have started again");
  }

  void Merge(const std::string& rows) {
    std::string added = "FROM " + rows;
    if (HasKey() || !increment_.keeps_deleted) {
      target_.Remove(rows, identity_);
    } else {
      // Some rows of a cursor value may have been purged, so none is replaced.
      added += fmt::format(" EXCEPT ALL SELECT a.* FROM {} a SEMI JOIN {} b ON {}", target_.Rows(),
                           rows, Agree(identity_));
    }
    connection_.Execute(fmt::format("INSERT INTO {} {}", target_.table(), added));
  }

  // A table of the values of the `compared` columns that the two have in other numbers, as "weir
  // here" and "weir there"; nothing when checksums show that there are none.
  std::optional<std::string> FindDifferences(const NestedQuery& source,
                                             const std::vector<size_t>& compared) {
    const std::vector<protocol::LoadedColumn>& all = result_.table.columns;
    const std::optional<MirroredSql> within = FindDifferingRanges(reader_, source, all, compared);
    if (!within) return std::nullopt;
    std::vector<protocol::LoadedColumn> columns;
    std::vector<std::string> references;
    for (const size_t column : compared) {
      columns.push_back(all[column]);
      references.push_back(source.columns[column]);
    }
    const FetchedRows listed =
        reader_.ReadColumns(source.Select(Join(references, ", "), within->there), columns);
    RequireSameTypes(listed.columns, columns);
    listed_notes_ = listed.notes;
    return Store(fmt::format(
        R"(SELECT {0}, count_if(weir_is_here) AS "weir here", count_if(NOT weir_is_here) AS "weir there" )"
        R"(FROM (SELECT {0}, true AS weir_is_here FROM {1} WHERE {2} UNION ALL SELECT {0}, false FROM {3}) )"
        R"(GROUP BY {0} HAVING "weir here" <> "weir there")",
        Join(NamesOf(columns), ", "), target_.Rows(), within->here.empty() ? "true" : within->here,
        listed.table));
  }

  void Reconcile(const std::vector<SourceColumn>& described) {
    const NestedQuery source = reader_.driver_thread().Ask(
        [query = query_, described](Driver& driver) { return driver.Nest(query, described); });
    if (!HasKey()) return ReconcileWholeRows(source);
    const std::optional<std::string> differences =
        FindDifferences(source, IdentifyingColumns(result_.table.columns, increment_));
    if (!differences) return;
    const auto [missing, removed] = RemoveStaleKeys(*differences);
    RefuseMassRemoval(removed);
    NoteRemoved(removed);
    if (Count(missing) > 0) FetchMissing(source, missing);
  }

  // Where one row of a cursor value went and another came, only their other columns show it.
  void ReconcileWholeRows(const NestedQuery& source) {
    const std::vector<std::string> names = NamesOf(result_.table.columns);
    std::vector<size_t> all(names.size());
    std::iota(all.begin(), all.end(), 0);
    Note(MessageLevel::kInfo, "compared whole rows, since it has no key");
    const std::optional<std::string> differences = FindDifferences(source, all);
    if (!differences) return;
    const auto copies = [&](const char* count) {
      return fmt::format("(SELECT {} FROM (SELECT *, unnest(range(({})::BIGINT)) FROM {}))",
                         Join(names, ", "), count, *differences);
    };
    const std::string late = copies(R"("weir there" - "weir here")");
    const uint64_t came = Count(late);
    const uint64_t went = Count(copies(R"("weir here" - "weir there")"));
    if (!increment_.keeps_deleted) {
      target_.Remove(*differences, names);
    } else if (came > Count(target_.Rows()) - went) {
      throw NeedsFullLoad("most of its rows have changed");
    }
    connection_.Execute(fmt::format("INSERT INTO {} FROM {}", target_.table(),
                                    increment_.keeps_deleted ? late : copies(R"("weir there")")));
    if (!increment_.keeps_deleted) {
      RefuseMassRemoval(Shrinkage());
      NoteRemoved(went);
    }
    if (came > 0) std::ranges::copy(listed_notes_, std::back_inserter(result_.messages));
    NoteLate(came);
  }

  struct Outstanding {
    std::string missing;   // A table of what to fetch: identities, each with a cursor.
    uint64_t removed = 0;  // Rows that will not come back.
  };

  Outstanding RemoveStaleKeys(const std::string& differences) {
    const std::string keys = Join(identity_, ", ");
    const std::string wanted = Store(
        fmt::format(R"(FROM {} WHERE "weir there" > "weir here" )"
                    "QUALIFY row_number() OVER (PARTITION BY {} ORDER BY {} DESC NULLS LAST) = 1",
                    differences, keys, cursor_));
    const auto stale = [&](const char* join) {
      return fmt::format(R"((SELECT a.* FROM {} a {} JOIN {} b ON {} WHERE a."weir there" = 0))",
                         differences, join, wanted, Agree(identity_));
    };
    target_.Remove(stale("SEMI"), identity_);
    const uint64_t removed = increment_.keeps_deleted ? 0 : Count(stale("ANTI"));
    if (removed > 0) target_.Remove(stale("ANTI"), identity_);
    // An older row of a key is not missing.
    return {Store(fmt::format("SELECT a.* FROM {0} a ANTI JOIN {1} b ON {2} AND (b.{3} > a.{3} OR "
                              "b.{3} IS NOT NULL AND a.{3} IS NULL)",
                              wanted, target_.Rows(), Agree(identity_), cursor_)),
            removed};
  }

  void FetchMissing(const NestedQuery& source, const std::string& missing) {
    protocol::LoadedTable from = job_.before.value();
    if (auto lowest = LowestCursor(connection_, missing, CursorColumn())) from.watermark = lowest;
    Since since = LowerBound(connection_, from, {.cursor = increment_.cursor});
    since.also = ConditionAround(reader_, source, from.columns, missing);
    const FetchedRows fetched = FetchSince(since);
    connection_.Execute(fmt::format(
        "DELETE FROM {0} WHERE rowid IN (SELECT a.rowid FROM {0} a ANTI JOIN {1} b ON {2})",
        fetched.table, missing, Agree(identity_)));
    if (Count(fmt::format("{} a ANTI JOIN {} b ON {}", missing, fetched.table, Agree(identity_))) >
        0)
      throw NeedsFullLoad("its cursor does not find the rows that it lacks");
    Admit(fetched);
    NoteLate(Count(fetched.table));
    Merge(fetched.table);
  }

  void SetWatermark() {
    if (!is_ordered_) {
      return Note(
          MessageLevel::kWarning,
          "the cursor does not sort here as it does in the source, so the next load is a full one");
    }
    protocol::LoadedTable& table = result_.table;
    table.watermark = Watermark(connection_, target_.Rows(), CursorColumn());
    // An overlap that the next load could not use is refused now.
    if (table.watermark) LowerBound(connection_, table, increment_);
  }

  SourceReader& reader_;
  Connection& connection_;
  const protocol::LoadJob& job_;
  const protocol::Increment& increment_;
  const std::string& query_;
  LoadTarget& target_;
  const std::string cursor_;
  const std::vector<std::string> identity_;
  bool is_ordered_ = true;  // The cursor compares here as it does in the source.
  std::optional<Restart> restart_;
  std::vector<Message> listed_notes_;  // Of the values that were read to be compared.
  protocol::Transferred result_;
};

}  // namespace

protocol::Transferred LoadIncrementally(SourceReader& reader, const std::string& query) {
  return IncrementalLoad(reader, query).Run();
}

}  // namespace weir::worker
