#include "worker/accumulate/keyed_batch.h"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/accumulate/table_columns.h"
#include "worker/duck/row_digest.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

// Its text gives the value back exactly.
bool IsCountedOrDated(const Column& column) {
  return IsInteger(column.type) || column.type.starts_with("DECIMAL") ||
         protocol::IsTemporal(column);
}

}  // namespace

KeyedBatch::KeyedBatch(const Intake& intake)
    : connection_(intake.connection),
      job_(intake.job),
      table_(intake.table),
      all_(table_.RowsOf(intake.batch)),
      rows_(all_) {
  for (const Column& column : protocol::StoredColumns(intake.batch.schema))
    own_.push_back(*FindByName(table_.columns(), column.name));
  for (const protocol::StoredPart& part : intake.batch.parts) left_ = count_ += part.rows;
  for (const std::string& name : job_.key) key_.push_back(Require(name, "key"));
  if (!job_.changed_at.empty()) changed_at_ = Require(job_.changed_at, "changed_at");
  if (table_.CountEarlier() > 0) CheckCollations(intake.batch.schema);
  if (!LeaveOutTakenParts(intake.batch)) CheckKeys();
  if (job_.is_new_key) CheckEarlierKeys();
  for (const protocol::StoredPart& part : intake.batch.parts) {
    if (!repeats_keys_) intake.taken_parts.push_back(part.object);
  }
}

// A batch that is all of a large source has mostly the parts of the last one. Returns whether any
// were left out, which they are only if no key repeats.
bool KeyedBatch::LeaveOutTakenParts(const protocol::Relation& stored) {
  std::set<std::string> earlier(job_.taken_parts.begin(), job_.taken_parts.end());
  protocol::Relation taken{.schema = stored.schema};
  protocol::Relation fresh{.schema = stored.schema};
  for (const protocol::StoredPart& part : stored.parts)
    (earlier.erase(part.object) > 0 ? taken : fresh).parts.push_back(part);
  if (taken.parts.empty() || !table_.HasEarlierFormat()) return false;
  rows_ = fresh.parts.empty() ? NoRowsOf(table_.columns()) : table_.RowsOf(fresh);
  if (FindRepeatedKey(rows_, "true") ||
      connection_.Count(fmt::format("({}) a SEMI JOIN ({}) b ON {}", Near(table_.RowsOf(taken)),
                                    rows_, Agree(key_))) > 0) {
    rows_ = all_;
    return false;
  }
  for (const protocol::StoredPart& part : taken.parts) left_ -= part.rows;
  return true;
}

// Of many rows most are as they were, and their digests show that without holding them in a join.
std::string KeyedBatch::Narrow() {
  const auto are_many = [&] { return 4 * left_ > table_.CountEarlier(); };
  if (are_many() && !repeats_keys_) {
    const std::string differing = table_.Hold(fmt::format(
        R"(SELECT b.* FROM ({}) b ANTI JOIN (SELECT {}, {} AS "weir digest" FROM ({}) a) a ON {} AND a."weir digest" = {})",
        rows_, Keys(), RowDigestSql(own_, "a."), Near(table_.Earlier()), Agree(key_),
        RowDigestSql(own_, "b.")));
    rows_ = "FROM " + differing;
    left_ = connection_.Count(differing);
  }
  std::string near = Near(table_.Earlier());
  if (are_many()) return near;
  return "FROM " + table_.Hold(fmt::format("SELECT a.* FROM ({}) a SEMI JOIN ({}) b ON {}", near,
                                           rows_, Agree(key_)));
}

std::string KeyedBatch::Require(const std::string& name, std::string_view role) const {
  if (const Column* column = FindByName(own_, name)) return lang::QuoteName(column->name);
  std::vector<std::string> names;
  for (const Column& column : own_) names.push_back(column.name);
  throw JobError(fmt::format("the {} '{}' is not a column of the node", role, name),
                 Suggest(name, names));
}

std::string KeyedBatch::Keys(const std::string& alias) const {
  const std::string prefix = alias.empty() ? "" : alias + ".";
  return prefix + Join(key_, ", " + prefix);
}

bool KeyedBatch::Has(const Column& column) const {
  return FindByName(own_, column.name) != nullptr;
}

// As in "id = 7, region = NULL".
std::optional<std::string> KeyedBatch::FindRepeatedKey(const std::string& rows,
                                                       const std::string& having) const {
  std::vector<std::string> texts;
  for (const std::string& name : key_) texts.push_back("CAST(" + name + " AS VARCHAR)");
  const std::vector<Row> found =
      connection_.Fetch(fmt::format("SELECT {0} FROM (SELECT {1} FROM ({2}) GROUP BY {1} HAVING "
                                    "count(*) > 1 AND {3} ORDER BY {1} LIMIT 1)",
                                    Join(texts, ", "), Keys(), rows, having));
  if (found.empty()) return std::nullopt;
  for (size_t i = 0; i < key_.size(); ++i)
    texts[i] = fmt::format("{} = {}", job_.key[i], Head(found[0][i].value_or("NULL"), 200));
  return Join(texts, ", ");
}

// Under another, two keys of the table might be one, or one key of it might come twice.
void KeyedBatch::CheckCollations(const std::string& schema) const {
  for (const std::string& name : job_.key) {
    if (CollatedConstantIn(job_.schema, name) == CollatedConstantIn(schema, name)) continue;
    throw JobError(fmt::format("the key '{}' has another collation than in the table", name),
                   fmt::format("put it back as it was, or start the table afresh with --rebuild {}",
                               job_.node));
  }
}

void KeyedBatch::CheckKeys() {
  const std::optional<std::string> repeated = FindRepeatedKey(rows_, "true");
  if (!repeated) return;
  if (changed_at_.empty()) {
    throw JobError(
        "two rows have the key " + *repeated,
        "add the columns that tell them apart to 'key', or name the one that orders them "
        "as 'changed_at'");
  }
  repeats_keys_ = true;
  if (const std::optional<std::string> tied =
          FindRepeatedKey(rows_, fmt::format("count(DISTINCT {}) < count(*)", changed_at_))) {
    throw JobError(fmt::format("two rows have the key {}, and '{}' does not order them", *tied,
                               job_.changed_at),
                   "add the columns that tell them apart to 'key'");
  }
}

void KeyedBatch::CheckEarlierKeys() const {
  const std::string hint = fmt::format(
      "put the key back as it was, or start the table afresh with --rebuild {}", job_.node);
  for (const std::string& name : job_.key) {
    if (FindByName(protocol::StoredColumns(job_.schema), name) != nullptr) continue;
    throw JobError(fmt::format("the table's rows have no column '{}' to be known by", name), hint);
  }
  if (const std::optional<std::string> repeated = FindRepeatedKey(table_.Earlier(), "true"))
    throw JobError("the table has two rows with the key " + *repeated, hint);
}

std::string KeyedBatch::Near(const std::string& earlier) const {
  std::string condition = left_ > 0 ? "true" : "false";
  for (const std::string& name : job_.key) {
    const Column& column = *FindByName(own_, name);
    if (!IsCountedOrDated(column) && column.type != "VARCHAR") continue;
    const std::string quoted = lang::QuoteName(column.name);
    const Row ends = connection_.Fetch(fmt::format(
        "SELECT min({0})::VARCHAR, max({0})::VARCHAR, (count({0}) = count(*))::VARCHAR FROM ({1})",
        quoted, rows_))[0];
    if (!ends[0] || ends[2] != "true") continue;
    condition +=
        fmt::format(" AND {0} BETWEEN CAST({2} AS {1}) AND CAST({3} AS {1})", quoted, column.type,
                    lang::QuoteText(ends[0].value_or("")), lang::QuoteText(ends[1].value_or("")));
  }
  return fmt::format("FROM ({}) WHERE {}", earlier, condition);
}

std::string KeyedBatch::Differs() const {
  return RowDigestSql(own_, "a.") + " <> " + RowDigestSql(own_, "b.");
}

// Any other key may say less of a row's age than the order in which the rows come.
std::string KeyedBatch::Order() const {
  return key_.size() == 1 && IsCountedOrDated(*FindByName(own_, job_.key[0]))
             ? " ORDER BY " + key_[0]
             : "";
}

bool KeyedBatch::IsOutOfOrder() const {
  if (Order().empty() || count_ <= 2 * table_.part_rows()) return false;
  return connection_.Count(fmt::format(
             "(SELECT lag(max(k), 2) OVER (ORDER BY part) > min(k) AS is_late FROM (SELECT {} AS "
             "k, "
             "(row_number() OVER () - 1) // {} AS part FROM ({})) GROUP BY part) WHERE is_late",
             key_[0], table_.part_rows(), rows_)) > 0;
}

}  // namespace weir::worker
