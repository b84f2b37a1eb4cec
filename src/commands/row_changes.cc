// In the queries here, `earlier` and `later` are the two tables with each row's position as `p` and
// the shared columns as `c0`, `c1` and so on, so no name of the user's can meet one of theirs.

#include "commands/row_changes.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "commands/last_results.h"
#include "lang/literal.h"
#include "protocol/schema.h"

namespace weir::commands {
namespace {

// Copies that one table has more of than the other. A key's rows are then numbered, so that the
// join pairs each row once however often its key repeats.
constexpr const char* kSurplus = R"sql(
WITH surplus AS MATERIALIZED (
  SELECT sum(side)::BIGINT AS copies, max(p) FILTER (side < 0) AS earlier_p,
    max(p) FILTER (side > 0) AS later_p, COLUMNS('^c\d')
  FROM (SELECT -1 AS side, * FROM earlier UNION ALL SELECT 1, * FROM later)
  GROUP BY ALL HAVING copies <> 0),
fewer AS (SELECT earlier_p AS p, COLUMNS('^c\d'), unnest(range(-copies)) FROM surplus WHERE copies < 0),
more AS (SELECT later_p AS p, COLUMNS('^c\d'), unnest(range(copies)) FROM surplus WHERE copies > 0)
)sql";

// DuckDB takes '1 month' for '30 days', 1 for 1.0 in a VARIANT, and 'a' for 'A' under a collation.
std::vector<bool> FindLooseEquality(const ComparedTable& table) {
  std::vector<bool> is_loose;
  for (const nlohmann::json& column : nlohmann::json::parse(table.stored.schema)) {
    const std::string type = column.at("type");
    is_loose.push_back(type.find("INTERVAL") != std::string::npos ||
                       type.find("VARIANT") != std::string::npos ||
                       column.value("read", "").find(" COLLATE ") != std::string::npos);
  }
  return is_loose;
}

std::vector<uint64_t> PositionsIn(const std::optional<std::string>& list) {
  return nlohmann::json::parse(list.value_or("[]")).get<std::vector<uint64_t>>();
}

class RowComparer {
 public:
  RowComparer(exec::Worker& worker, const ComparedTable& before, const ComparedTable& after,
              const std::vector<SharedColumn>& shared)
      : worker_(worker), before_(before), after_(after), shared_(shared) {
    for (size_t i = 0; i < shared.size(); ++i) {
      if (shared[i].is_key) keys_.push_back(fmt::format("c{}", i));
    }
  }

  RowChanges Compare(uint64_t samples) {
    RowChanges changes;
    if (!keys_.empty()) changes.duplicate_keys_before = CountDuplicateKeys("earlier");
    Row totals;
    if (changes.duplicate_keys_before == 0) totals = Totals(true, samples);
    if (!keys_.empty() && (totals.empty() || !ShowsUniqueKeys(totals))) {
      changes.duplicate_keys_after = CountDuplicateKeys("later");
      totals = Totals(false, samples);
    }
    changes.added = CountIn(totals[0]);
    changes.removed = CountIn(totals[1]);
    changes.changed = CountIn(totals[2]);
    for (size_t i = 0; i < shared_.size(); ++i)
      changes.changed_by_column.push_back(CountIn(totals[kFirstColumnTotal + i]));
    if (samples > 0) AddSamples(totals, changes);
    return changes;
  }

 private:
  static constexpr size_t kFirstColumnTotal = 7;

  // A row as it is shown, and the values of it that are compared.
  struct Sample {
    Row shown;
    Row compared;
  };

  // A cast to a type that both share could round a difference away, so a retyped column is text.
  std::string Comparand(const ComparedTable& table, const SharedColumn& column) const {
    const Column& before = before_.columns[column.before];
    const Column& after = after_.columns[column.after];
    const bool is_retyped = before.type != after.type;
    std::string value = "t." + lang::QuoteName(&table == &before_ ? before.name : after.name);
    if (is_retyped && protocol::IsNumeric(before) && protocol::IsNumeric(after))
      return fmt::format(R"(regexp_replace({}::VARCHAR, '\.0*$|(\.\d*[1-9])0+$', '\1'))", value);
    if (is_retyped || loose_before_.at(column.before) || loose_after_.at(column.after))
      return fmt::format("encode({}::VARCHAR)", value);
    return value;
  }

  // Adds the table's file, and then its query. With `whole`, all of its own columns follow.
  void AddTable(const ComparedTable& table, bool whole,
                std::vector<protocol::Relation>& relations) const {
    protocol::Relation& file = relations.emplace_back(table.stored);
    file.numbered = std::ranges::none_of(table.columns, [](const Column& column) {
      return SameWord(column.name, protocol::kRowNumber);
    });
    std::string sql = fmt::format("SELECT {} AS p",
                                  file.numbered ? protocol::kRowNumber : "row_number() OVER ()");
    for (size_t i = 0; i < shared_.size(); ++i)
      sql += fmt::format(", {} AS c{}", Comparand(table, shared_[i]), i);
    if (shared_.empty() && !whole) sql += ", 0 AS c0";
    for (size_t i = 0; whole && i < table.columns.size(); ++i)
      sql += fmt::format(", t.{} AS v{}", lang::QuoteName(table.columns[i].name), i);
    const auto index = static_cast<uint32_t>(relations.size() - 1);
    relations.push_back({.sql = sql + " FROM t", .tables = {{"t", index}}});
  }

  std::vector<Row> Ask(std::string sql, bool whole = false) {
    protocol::QueryJob job;
    AddTable(before_, whole, job.relations);
    AddTable(after_, whole, job.relations);
    job.relations.push_back({.sql = std::move(sql), .tables = {{"earlier", 1}, {"later", 3}}});
    return FetchRows(worker_, std::move(job)).rows;
  }

  uint64_t CountDuplicateKeys(std::string_view table) {
    return CountIn(Ask(fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} GROUP BY {} "
                                   "HAVING count(*) > 1)",
                                   table, Join(keys_, ", ")))
                       .at(0)[0]);
  }

  // Whether the later keys are unique, given that the earlier ones are: as many rows of each table
  // found a partner, and no two of the added ones share a key. This saves a pass over the table.
  bool ShowsUniqueKeys(const Row& totals) const {
    const uint64_t added = CountIn(totals[0]);
    return after_.rows - added == before_.rows - CountIn(totals[1]) &&
           CountIn(totals.back()) == added;
  }

  // The positions of a row's two versions, either of which may be NULL, and as `d0`, `d1` and so on
  // whether each column differs, and as `k` its later key. It may leave out rows that did not
  // change.
  std::string Pairs(bool keys_are_unique) const {
    std::string differs;
    std::vector<std::string> matches;
    for (size_t i = 0; i < shared_.size(); ++i) {
      differs += keys_.empty() || shared_[i].is_key
                     ? fmt::format(", false AS d{}", i)
                     : fmt::format(", b.c{0} IS DISTINCT FROM a.c{0} AS d{0}", i);
      if (shared_[i].is_key)
        matches.push_back(fmt::format("b.c{0} IS NOT DISTINCT FROM a.c{0}", i));
    }
    if (keys_.empty()) {
      return fmt::format(
          "{} SELECT *, 0 AS k{} FROM (SELECT p AS was, NULL::BIGINT AS is_now FROM fewer "
          "UNION ALL SELECT NULL, p FROM more)",
          kSurplus, differs);
    }
    const std::string select = fmt::format("SELECT b.p AS was, a.p AS is_now, row(a.{}) AS k{}",
                                           Join(keys_, ", a."), differs);
    const std::string on = Join(matches, " AND ");
    if (keys_are_unique)
      return fmt::format("{} FROM earlier b FULL JOIN later a ON {}", select, on);
    const std::string numbered = fmt::format(
        "SELECT *, row_number() OVER (PARTITION BY {} ORDER BY p) AS nth", Join(keys_, ", "));
    return fmt::format(
        "{0} {1} FROM ({2} FROM fewer) b FULL JOIN ({2} FROM more) a ON {3} AND b.nth = a.nth",
        kSurplus, select, numbered, on);
  }

  Row Totals(bool keys_are_unique, uint64_t samples) {
    std::string any = "was IS NULL OR is_now IS NULL";
    std::string by_column;
    for (size_t i = 0; i < shared_.size(); ++i) {
      any += fmt::format(" OR d{}", i);
      by_column += fmt::format(", count_if(paired AND d{})", i);
    }
    const std::string sql = fmt::format(
        "SELECT count_if(was IS NULL), count_if(is_now IS NULL), count_if(paired), "
        "min(is_now, {0}) FILTER (was IS NULL), min(was, {0}) FILTER (is_now IS NULL), "
        "min_by(was, is_now, {0}) FILTER (paired), min(is_now, {0}) FILTER (paired){1}, "
        "count(DISTINCT k) FILTER (was IS NULL) "
        "FROM (SELECT *, was IS NOT NULL AND is_now IS NOT NULL AS paired FROM ({2}) WHERE {3})",
        std::max<uint64_t>(samples, 1), by_column, Pairs(keys_are_unique), any);
    return Ask(sql).at(0);
  }

  std::map<uint64_t, Sample> Fetch(std::string_view table, const std::vector<uint64_t>& some,
                                   const std::vector<uint64_t>& others) {
    std::vector<std::string> positions;
    for (const uint64_t position : some) positions.push_back(std::to_string(position));
    for (const uint64_t position : others) positions.push_back(std::to_string(position));
    std::map<uint64_t, Sample> samples;
    if (positions.empty()) return samples;
    for (const Row& row :
         Ask(fmt::format("FROM {} WHERE p IN ({})", table, Join(positions, ", ")), true)) {
      const auto own = row.begin() + 1 + std::ssize(shared_);
      Sample& sample = samples[CountIn(row[0])] = {{own, row.end()}, {row.begin() + 1, own}};
      for (std::optional<std::string>& value : sample.shown) {
        if (value && CountCharacters(*value) > protocol::kShownCharacters)
          value = std::string(Head(*value, protocol::kShownCharacters)) + "…";
      }
    }
    return samples;
  }

  void AddSamples(const Row& totals, RowChanges& changes) {
    const std::vector<uint64_t> added = PositionsIn(totals[3]);
    const std::vector<uint64_t> removed = PositionsIn(totals[4]);
    const std::vector<uint64_t> changed_from = PositionsIn(totals[5]);
    const std::vector<uint64_t> changed_to = PositionsIn(totals[6]);
    const std::map<uint64_t, Sample> earlier = Fetch("earlier", removed, changed_from);
    const std::map<uint64_t, Sample> later = Fetch("later", added, changed_to);
    for (const uint64_t position : added) changes.added_rows.push_back(later.at(position).shown);
    for (const uint64_t position : removed)
      changes.removed_rows.push_back(earlier.at(position).shown);
    for (size_t i = 0; i < changed_to.size(); ++i) {
      const Sample& from = earlier.at(changed_from.at(i));
      const Sample& to = later.at(changed_to[i]);
      ChangedRow& row = changes.changed_rows.emplace_back(ChangedRow{from.shown, to.shown});
      for (size_t column = 0; column < shared_.size(); ++column) {
        if (changes.changed_by_column[column] > 0 && from.compared[column] != to.compared[column])
          row.columns.push_back(column);
      }
    }
  }

  exec::Worker& worker_;
  const ComparedTable& before_;
  const ComparedTable& after_;
  const std::vector<SharedColumn>& shared_;
  std::vector<bool> loose_before_ = FindLooseEquality(before_);
  std::vector<bool> loose_after_ = FindLooseEquality(after_);
  std::vector<std::string> keys_;
};

}  // namespace

RowChanges CompareRows(exec::Worker& worker, const ComparedTable& before,
                       const ComparedTable& after, const std::vector<SharedColumn>& shared,
                       uint64_t samples) {
  return RowComparer(worker, before, after, shared).Compare(samples);
}

}  // namespace weir::commands
