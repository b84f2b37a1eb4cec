#include "worker/parts/division_plan.h"

#include "base/hash.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/jobs.h"

namespace weir::worker {

using sql::increments::Indivisible;
using sql::increments::PartSql;

sql::increments::QueryDivider DividerOf(const std::string& outline, const NamedInputs& inputs,
                                        Connection& connection) {
  const auto parse = [&connection](const std::string& sql) {
    return RunParseJob(connection, {{sql}}).trees.at(0);
  };
  const auto print = [&connection](const std::string& tree) {
    return connection.FetchValue("SELECT json_deserialize_sql(" + lang::QuoteText(tree) + ")");
  };
  const auto describe = [&connection, &inputs](const std::string& sql) {
    return connection.Describe(inputs.WithNoRows(sql));
  };
  return {outline, {parse, print, describe}};
}

std::vector<sql::increments::Input> InputsToDivide(const NamedInputs& inputs,
                                                   const InputKeys& divided) {
  std::vector<sql::increments::Input> described;
  for (size_t i = 0; i < inputs.size(); ++i) {
    sql::increments::Input& input = described.emplace_back(sql::increments::Input{inputs[i].name});
    for (const Column& column : inputs[i].columns) input.columns.push_back(column.name);
    input.is_divided = divided.contains(i);
    if (input.is_divided) input.key = divided.at(i);
  }
  return described;
}

DivisionPlan::DivisionPlan(sql::increments::Division division, InputKeys divided,
                           const NamedInputs& inputs, PartCache& cache, Connection& connection)
    : division_(std::move(division)),
      divided_(std::move(divided)),
      inputs_(&inputs),
      cache_(&cache),
      connection_(&connection) {}

// Each part reads all of the other inputs, so a large one calls for large batches.
void DivisionPlan::MakeBatches() {
  std::vector<size_t> read;
  uint64_t fixed_rows = 0;
  for (const sql::increments::DividedQuery& query : division_.queries) {
    for (const size_t input : query.each.inputs) {
      if (Contains(read, input)) continue;
      read.push_back(input);
      fixed_rows += divided_.contains(input) ? 0 : (*inputs_)[input].CountRows();
    }
  }
  const uint64_t rows = std::max(cache_->reuse().part_rows, fixed_rows / 2);
  for (const size_t input : read) {
    if (divided_.contains(input))
      std::ranges::move(BatchesOf(input, *inputs_, rows), std::back_inserter(batches_));
  }
  std::erase_if(divided_, [&](const auto& entry) { return !Contains(read, entry.first); });
  if (batches_.size() < 2)
    throw Indivisible("another input, which is too large to read for each part");
}

void DivisionPlan::GatherByKeys() {
  std::optional<std::vector<Batch>> gathered =
      GatherKeys(batches_, divided_, *inputs_, *cache_, *connection_);
  if (!gathered) throw Indivisible("values of '" + divided_.begin()->second + "' in most parts");
  batches_ = std::move(*gathered);
}

Statement DivisionPlan::OnBatch(const PartSql& sql, const Batch& batch) const {
  return inputs_->With(sql.text, [&](size_t input) {
    if (!Contains(sql.inputs, input)) return (*inputs_)[input].no_rows;
    if (divided_.contains(input)) return batch.RowsOf(input, *inputs_);
    return copies_.contains(input) ? copies_.at(input) : (*inputs_)[input].AllRows();
  });
}

Statement DivisionPlan::WithFixedInputs(const Statement& query) const {
  return inputs_->With(query, [&](size_t input) {
    return divided_.contains(input) ? (*inputs_)[input].no_rows : (*inputs_)[input].AllRows();
  });
}

// All that decides a part, besides its batch.
std::string DivisionPlan::ContextOf(const PartSql& sql) const {
  std::string context = sql.fingerprint;
  for (const size_t input : inputs_->NamedIn(sql.text)) {
    context += (*inputs_)[input].schema;
    if (divided_.contains(input) || !Contains(sql.inputs, input)) continue;
    for (const Slice& slice : (*inputs_)[input].slices) context += slice.version;
  }
  return Digest(context);
}

std::vector<WantedPart> DivisionPlan::PartsOf(size_t query, std::string_view purpose) {
  const sql::increments::DividedQuery& divided = division_.queries.at(query);
  const std::string context = ContextOf(divided.each);
  std::vector<WantedPart> parts;
  for (const Batch& batch : batches_) {
    parts.push_back({cache_->KeyOf({purpose, context, batch.version}),
                     [this, &divided, &batch] { return OnBatch(divided.each, batch); },
                     batch.rows});
  }
  if (const std::optional<PartSql>& rest = divided.rest) {
    parts.insert(divided.is_rest_first ? parts.begin() : parts.end(),
                 {cache_->KeyOf({purpose, ContextOf(*rest)}),
                  [this, &rest] { return OnBatch(*rest, {}); }, 1});
  }
  return parts;
}

Statement DivisionPlan::RowsOfParts(const std::vector<size_t>& wanted) {
  const sql::increments::DividedQuery& query = division_.queries.at(0);
  const size_t first_batch = query.rest && query.is_rest_first ? 1 : 0;
  Batch all;
  bool has_rest = false;
  for (const size_t part : wanted) {
    if (part < first_batch || part - first_batch == batches_.size()) {
      has_rest = true;
      continue;
    }
    const Batch::Selection& more = batches_[part - first_batch].selections.at(0);
    if (all.selections.empty() || all.selections.back().input != more.input)
      all.selections.push_back({more.input});
    std::ranges::copy(more.slices, std::back_inserter(all.selections.back().slices));
  }
  return OnBatch(has_rest ? query.rest.value() : query.each, all);
}

void DivisionPlan::CopyFixedText(const std::vector<size_t>& read) {
  for (const size_t input : read) {
    if (divided_.contains(input) || !(*inputs_)[input].is_text || copies_.contains(input)) continue;
    const std::string path = connection_->engine().NewScratchPath();
    copies_[input] = ReadParquet(
        path, WriteParquet(*connection_, (*inputs_)[input].AllRows(), false, path).schema);
  }
}

}  // namespace weir::worker
