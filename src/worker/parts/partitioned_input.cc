#include "worker/parts/partitioned_input.h"

#include <memory>

#include "worker/parts/division_choice.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

// Only a scan with filters and projections is fused into such a node.
NamedInput FusedInput(Connection& connection, const protocol::NodeJob& job, PartCache& cache) {
  const protocol::Partitioning& partitioning = job.partitioning.value();
  const auto relations = std::make_shared<Relations>(connection, job.relations, &cache);
  const std::string outline = relations->Outline(partitioning.relation).text();
  const NamedInputs& inputs = relations->inputs();
  NamedInput input{.no_rows = "FROM " + inputs.WithNoRows(outline).Within("", " LIMIT 0").text()};
  const ParquetFormat format(connection, input.no_rows,
                             relations->MayCollate(partitioning.relation));
  input.columns = format.columns();
  input.schema = format.schema();
  const auto choice = std::make_shared<DivisionChoice>(
      ChooseDivision(outline, true, false, inputs, cache, connection));
  if (std::optional<DivisionPlan>& plan = choice->plan) {
    for (const WantedPart& part : plan->PartsOf(0, "input"))
      input.slices.push_back({part.key, part.key, part.likely_rows});
    input.rows = [relations, choice](std::span<const size_t> slices) {
      return choice->plan.value().RowsOfParts({slices.begin(), slices.end()}).text();
    };
  } else {
    input.slices = {{.version = partitioning.version}};
    input.rows = [all = inputs.WithAllRows(outline).text()](std::span<const size_t>) {
      return all;
    };
  }
  return input;
}

}  // namespace

NamedInput PartitionedInput(Connection& connection, const protocol::NodeJob& job,
                            PartCache& cache) {
  const uint32_t index = job.partitioning.value().relation;
  const protocol::Relation& relation = job.relations.at(index);
  if (relation.IsParquet() && !relation.limit) return StoredInput(relation);
  if (job.reuse) return FusedInput(connection, job, cache);
  // That of a preview has a limit, which might take other rows each time.
  Relations relations(connection, job.relations);
  const std::string path = connection.engine().NewScratchPath();
  const Statement rows = relations.Query(index).text();
  return StoredInput(
      {path, WriteParquet(connection, rows, relations.MayCollate(index), path).schema});
}

}  // namespace weir::worker
