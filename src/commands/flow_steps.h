#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/worker_process.h"
#include "graph/faults.h"
#include "graph/flow.h"
#include "sql/lineage/column_graph.h"

namespace weir {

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
  FlowSteps(const Flow& flow, const std::vector<Node>& nodes, const Faults& faults,
            const std::vector<bool>& wanted);

  std::optional<size_t> StepOf(const OutputRef& output) const;

  std::vector<lineage::Step> steps;
  std::vector<Place> places;  // For each step.

 private:
  size_t Add(const Place& place, lineage::Step step);
  void AddNode(size_t index, bool is_usable);
  lineage::Step StepOfQuery(size_t index, const Query& query);
  void AddInput(const std::string& name, const OutputRef& input, lineage::Step& step) const;

  const Flow& flow_;
  const std::vector<Node>& nodes_;
  std::vector<std::vector<size_t>> outputs_;  // The step of each output, by node.
};

// Has the worker parse their queries.
lineage::ColumnGraph TraceSteps(std::vector<lineage::Step> steps, Worker& worker);

}  // namespace weir
