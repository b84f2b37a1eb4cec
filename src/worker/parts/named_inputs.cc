#include "worker/parts/named_inputs.h"

#include <numeric>

#include "base/hash.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/formats/exact_parquet.h"

namespace weir::worker {

uint64_t NamedInput::CountRows() const {
  uint64_t count = 0;
  for (const Slice& slice : slices) count += slice.rows;
  return count;
}

std::string NamedInput::AllRows() const {
  return rows(IndexesBelow(slices.size()));
}

void NamedInput::JoinSlices(std::string why) {
  if (slices.size() < 2) return;
  Slice all{.rows = CountRows()};
  for (const Slice& slice : slices) all.version = Digest(all.version + slice.version);
  slices = {all};
  why_whole = std::move(why);
}

NamedInput StoredInput(const protocol::Relation& stored) {
  std::vector<protocol::StoredPart> parts = stored.parts;
  // The file of a datasource is never changed, so its name will do.
  if (parts.empty()) parts.push_back({stored.path, stored.path});
  NamedInput input{.columns = protocol::StoredColumns(stored.schema), .schema = stored.schema};
  for (const protocol::StoredPart& part : parts)
    input.slices.push_back({part.object, part.object, part.rows});
  input.no_rows = stored.schema.find(" COLLATE ") == std::string::npos
                      ? NoRowsOf(input.columns)
                      : "FROM (" + ReadParquet(parts, stored.schema) + ") WHERE false";
  input.rows = [parts = std::move(parts), schema = stored.schema](std::span<const size_t> slices) {
    std::vector<protocol::StoredPart> wanted;
    for (const size_t slice : slices) wanted.push_back(parts[slice]);
    return ReadParquet(wanted, schema);
  };
  return input;
}

std::vector<size_t> IndexesBelow(size_t count) {
  std::vector<size_t> indexes(count);
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

std::string NamedInputs::Add(NamedInput input) {
  input.name = "weir input " + std::to_string(inputs_.size());
  if (input.schema.empty()) input.schema = protocol::SchemaOf(input.columns);
  if (input.no_rows.empty()) input.no_rows = NoRowsOf(input.columns);
  return "FROM " + lang::QuoteName(inputs_.emplace_back(std::move(input)).name);
}

const NamedInput* NamedInputs::Find(std::string_view name) const {
  const auto found = std::ranges::find(inputs_, name, &NamedInput::name);
  return found == inputs_.end() ? nullptr : &*found;
}

std::vector<size_t> NamedInputs::NamedIn(const std::string& sql) const {
  std::vector<size_t> named;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (sql.find(lang::QuoteName(inputs_[i].name)) != std::string::npos) named.push_back(i);
  }
  return named;
}

Statement NamedInputs::With(const Statement& query, const RowsOfInput& rows_of) const {
  std::vector<std::string> tables;
  for (const size_t input : NamedIn(query.text())) {
    tables.push_back(lang::QuoteName(inputs_[input].name) + " AS NOT MATERIALIZED (" +
                     rows_of(input) + ")");
  }
  return tables.empty() ? query : query.Within("WITH " + Join(tables, ", ") + " SELECT * FROM ");
}

Statement NamedInputs::WithAllRows(const Statement& query) const {
  return With(query, [&](size_t input) { return inputs_[input].AllRows(); });
}

Statement NamedInputs::WithNoRows(const Statement& query) const {
  return With(query, [&](size_t input) { return inputs_[input].no_rows; });
}

}  // namespace weir::worker
