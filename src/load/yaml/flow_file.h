#pragma once

#include <optional>

#include "graph/flow.h"

namespace weir::load {

// What is left of a flow's file once its settings are read.
struct FlowDocument {
  Value entries;             // Of `nodes`.
  bool is_pipeline = false;  // It has a specification_version.
  bool discovers = false;
};

// Gives the flow the settings of a flow.yaml, or a pipeline.dag.yaml. Nothing if it is not YAML.
std::optional<FlowDocument> ReadFlowFile(const SourceFile& file, const graph::FlowOptions& options,
                                         graph::Flow& flow, Problems& problems);

}  // namespace weir::load
