// In the queries here, `earlier` and `later` are the two tables with each row's position as `p` and
// the shared columns as `c0`, `c1` and so on, so no name of the user's can meet one of theirs.
// DuckDB's planning grows with the square of a query's computed columns, so what is computed for
// each column travels in one list.

#include "commands/row_changes.h"

#include <fmt/format.h>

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

// A changed row comes once for itself, and once for each column in which it differs.
constexpr const char* kTotals = R"sql(
SELECT count_if(was IS NULL), count_if(is_now IS NULL), count_if(changed),
  min(is_now, {samples}) FILTER (was IS NULL), min(was, {samples}) FILTER (is_now IS NULL),
  min_by(was, is_now, {samples}) FILTER (changed), min(is_now, {samples}) FILTER (changed),
  to_json(histogram(position)), count(DISTINCT k) FILTER (was IS NULL)
FROM (
  SELECT *, paired AND position IS NULL AS changed FROM (
    SELECT was, is_now, k, was IS NOT NULL AND is_now IS NOT NULL AS paired,
      unnest([NULL] || if(paired, list_where(range({columns}), differs), [])) AS position
    FROM ({pairs})))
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
    changes.changed_by_column.resize(shared_.size());
    const nlohmann::json by_column = nlohmann::json::parse(totals[7].value_or("{}"));
    for (const auto& [column, rows] : by_column.items())
      changes.changed_by_column.at(std::stoul(column)) = rows;
    if (samples > 0) AddSamples(totals, changes);
    return changes;
  }

 private:
  // A row as it is shown, and the values of it that are compared.
  struct Sample {
    Row shown;
    Row compared;
  };

  bool IsRetypedNumber(const SharedColumn& column) const {
    const Column& before = before_.columns[column.before];
    const Column& after = after_.columns[column.after];
    return before.type != after.type && protocol::IsNumeric(before) && protocol::IsNumeric(after);
  }

  size_t PositionIn(const ComparedTable& table, const SharedColumn& column) const {
    return &table == &before_ ? column.before : column.after;
  }

  // A cast to a type that both share could round a difference away, so a retyped column is text.
  std::string Comparand(const ComparedTable& table, const SharedColumn& column) const {
    std::string value = "t." + lang::QuoteName(table.columns[PositionIn(table, column)].name);
    if (IsRetypedNumber(column))
      return fmt::format(R"(regexp_replace({}::VARCHAR, '\.0*$|(\.\d*[1-9])0+$', '\1'))", value);
    if (before_.columns[column.before].type != after_.columns[column.after].type ||
        loose_before_.at(column.before) || loose_after_.at(column.after))
      return fmt::format("encode({}::VARCHAR)", value);
    return value;
  }

  // Adds the table's file as `t`, and then a query for each row's position and these values.
  static void AddTable(const ComparedTable& table, const std::string& values,
                       std::vector<protocol::Relation>& relations) {
    protocol::Relation& file = relations.emplace_back(table.stored);
    file.numbered = std::ranges::none_of(table.columns, [](const Column& column) {
      return SameWord(column.name, protocol::kRowNumber);
    });
    std::string sql =
        fmt::format("SELECT {} AS p, {} FROM t",
                    file.numbered ? protocol::kRowNumber : "row_number() OVER ()", values);
    const auto index = static_cast<uint32_t>(relations.size() - 1);
    relations.push_back({.sql = std::move(sql), .tables = {{"t", index}}});
  }

  std::string Comparands(const ComparedTable& table, bool keys_only) const {
    std::vector<std::string> values;
    for (size_t i = 0; i < shared_.size(); ++i) {
      if (shared_[i].is_key || !keys_only)
        values.push_back(fmt::format("{} AS c{}", Comparand(table, shared_[i]), i));
    }
    return values.empty() ? "0 AS c0" : Join(values, ", ");
  }

  Row Ask(std::string sql, bool keys_only = false) {
    protocol::QueryJob job;
    AddTable(before_, Comparands(before_, keys_only), job.relations);
    AddTable(after_, Comparands(after_, keys_only), job.relations);
    job.relations.push_back({.sql = std::move(sql), .tables = {{"earlier", 1}, {"later", 3}}});
    return FetchRows(worker_, std::move(job)).rows.at(0);
  }

  uint64_t CountDuplicateKeys(std::string_view table) {
    const std::string sql =
        fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} GROUP BY {} HAVING count(*) > 1)",
                    table, Join(keys_, ", "));
    return CountIn(Ask(sql, true)[0]);
  }

  // Whether the later keys are unique, given that the earlier ones are: as many rows of each table
  // found a partner, and no two of the added ones share a key. This saves a pass over the table.
  bool ShowsUniqueKeys(const Row& totals) const {
    const uint64_t added = CountIn(totals[0]);
    return after_.rows - added == before_.rows - CountIn(totals[1]) &&
           CountIn(totals.back()) == added;
  }

  // The rows that were added, removed or changed: the positions of a row's two versions, either of
  // which may be NULL, as `k` its later key, and as `differs` whether each column does.
  std::string Pairs(bool keys_are_unique) const {
    if (keys_.empty()) {
      return fmt::format(
          "{} SELECT *, 0 AS k, []::BOOLEAN[] AS differs FROM "
          "(SELECT p AS was, NULL::BIGINT AS is_now FROM fewer UNION ALL SELECT NULL, p FROM more)",
          kSurplus);
    }
    std::vector<std::string> differs;
    std::vector<std::string> matches;
    std::string any = "b.p IS NULL OR a.p IS NULL";
    for (size_t i = 0; i < shared_.size(); ++i) {
      if (shared_[i].is_key) {
        matches.push_back(fmt::format("b.c{0} IS NOT DISTINCT FROM a.c{0}", i));
        differs.emplace_back("false");
      } else {
        any += " OR " + differs.emplace_back(fmt::format("b.c{0} IS DISTINCT FROM a.c{0}", i));
      }
    }
    const std::string select =
        fmt::format("SELECT b.p AS was, a.p AS is_now, row(a.{}) AS k, [{}] AS differs",
                    Join(keys_, ", a."), Join(differs, ", "));
    const std::string on = Join(matches, " AND ");
    if (keys_are_unique)
      return fmt::format("{} FROM earlier b FULL JOIN later a ON {} WHERE {}", select, on, any);
    const std::string numbered = fmt::format(
        "SELECT *, row_number() OVER (PARTITION BY {} ORDER BY p) AS nth", Join(keys_, ", "));
    return fmt::format(
        "{0} {1} FROM ({2} FROM fewer) b FULL JOIN ({2} FROM more) a ON {3} AND b.nth = a.nth",
        kSurplus, select, numbered, on);
  }

  Row Totals(bool keys_are_unique, uint64_t samples) {
    return Ask(fmt::format(kTotals, fmt::arg("pairs", Pairs(keys_are_unique)),
                           fmt::arg("columns", shared_.size()),
                           fmt::arg("samples", std::max<uint64_t>(samples, 1))));
  }

  std::map<uint64_t, Sample> Fetch(const ComparedTable& table, std::vector<uint64_t> positions,
                                   const std::vector<uint64_t>& more) {
    positions.insert(positions.end(), more.begin(), more.end());
    std::map<uint64_t, Sample> samples;
    if (positions.empty()) return samples;
    std::vector<std::string> texts;
    for (const Column& column : table.columns)
      texts.push_back(fmt::format("t.{}::VARCHAR", lang::QuoteName(column.name)));
    std::vector<size_t> compared;  // Other values are equal when their texts are.
    for (const SharedColumn& column : shared_) {
      compared.push_back(IsRetypedNumber(column) ? texts.size() : PositionIn(table, column));
      if (IsRetypedNumber(column)) texts.push_back(Comparand(table, column));
    }
    protocol::QueryJob job;
    AddTable(table, fmt::format("[{}] AS texts", Join(texts, ", ")), job.relations);
    job.relations.push_back({.sql = fmt::format("SELECT p, to_json(texts) FROM t WHERE p IN ({})",
                                                fmt::join(positions, ", ")),
                             .tables = {{"t", 1}}});
    for (const Row& row : FetchRows(worker_, std::move(job)).rows) {
      Sample& sample = samples[CountIn(row[0])];
      for (const nlohmann::json& text : nlohmann::json::parse(row[1].value_or("[]")))
        sample.shown.push_back(text.is_null() ? Row::value_type() : text.get<std::string>());
      for (const size_t position : compared) sample.compared.push_back(sample.shown.at(position));
      sample.shown.resize(table.columns.size());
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
    const std::map<uint64_t, Sample> earlier = Fetch(before_, removed, changed_from);
    const std::map<uint64_t, Sample> later = Fetch(after_, added, changed_to);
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
