#include "worker/accumulate/keyed_batch.h"

#include <fmt/core.h>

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

KeyedBatch::KeyedBatch(Connection& connection, const protocol::Accumulation& job,
                       const protocol::Relation& stored, const NextTable& table)
    : connection_(connection), job_(job), table_(table), rows_(table.RowsOf(stored)) {
  for (const Column& column : protocol::StoredColumns(stored.schema))
    own_.push_back(*FindByName(table.columns(), column.name));
  for (const protocol::StoredPart& part : stored.parts) count_ += part.rows;
  for (const std::string& name : job.key) key_.push_back(Require(name, "key"));
  if (!job.changed_at.empty()) changed_at_ = Require(job.changed_at, "changed_at");
  CheckKeys();
  if (job.is_new_key) CheckEarlierKeys();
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
  std::string condition = "true";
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
