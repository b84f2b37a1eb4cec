#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/column_inference.h"
#include "exec/worker_process.h"
#include "graph/faults.h"
#include "graph/flow.h"
#include "sql/lineage/column_graph.h"

namespace weir::commands {

// Some of a flow's nodes as the steps of a column graph.
class FlowSteps {
 public:
  // What a step stands for.
  struct Place {
    enum class Kind { kOutput, kExport, kFiles, kDatabase, kDatasource };

    size_t node = 0;
    Kind kind = Kind::kOutput;
    size_t index = 0;  // Among the node's outputs, database reads or datasources.

    bool IsOutside() const { return kind != Kind::kOutput && kind != Kind::kExport; }
  };

  // `nodes` are the flow's, or stand for them. The ancestors of each `wanted` one must be wanted.
  FlowSteps(const graph::Flow& flow, const std::vector<graph::Node>& nodes,
            const graph::Faults& faults, const std::vector<bool>& wanted);

  // Gives the steps what the binder knows. A node that reads no other is where lineage ends.
  void TakeColumns(const std::vector<exec::BoundNode>& bound);
  std::optional<size_t> StepOf(const graph::OutputRef& output) const;

  std::vector<sql::lineage::Step> steps;
  std::vector<Place> places;  // For each step.

 private:
  size_t Add(const Place& place, sql::lineage::Step step);
  void AddNode(size_t index, bool is_usable);
  sql::lineage::Step StepOfQuery(size_t index, const lang::Query& query);
  void AddInput(const std::string& name, const graph::OutputRef& input,
                sql::lineage::Step& step) const;

  const graph::Flow& flow_;
  const std::vector<graph::Node>& nodes_;
  std::vector<std::vector<size_t>> outputs_;  // The step of each output, by node.
};

// Has the worker parse their queries.
sql::lineage::ColumnGraph TraceSteps(std::vector<sql::lineage::Step> steps, exec::Worker& worker);

}  // namespace weir::commands
