#include "commands/column_lineage.h"
#include "commands/diff.h"
#include "commands/inspect.h"
#include "exec/column_binding.h"
#include "graph/graph.h"
#include "http/editor.h"

namespace weir {
namespace {

constexpr uint64_t kSampleRows = 20;

template <Json (*kAnswer)(OpenFlow&, const Call&, WorkerPool&)>
Answer OfFlow(Editor& editor, const Call& call) {
  return editor.Queued(call, [&] {
    OpenFlow open({.flow = editor.FlowOf(call), .pool = &editor.pool});
    return Answer(kAnswer(open, call, editor.pool));
  });
}

Json GetColumns(OpenFlow& open, const Call& call, WorkerPool& pool) {
  const auto [node, output] = RequireOutput(open, call["node"], call["output"]);
  const BoundNode bound = DryRun(open, Only(open.flow(), node), &pool)[node];
  if (output < bound.outputs.size() && !bound.outputs[output].empty())
    return {{"columns", EncodeColumns(bound.outputs[output])}};
  return {{"columns", Json::array()},
          {"unknown", bound.unknown.empty() ? "it has an error" : bound.unknown}};
}

Json GetColumnLineage(OpenFlow& open, const Call& call, WorkerPool& pool) {
  return ColumnLineage(open, call["node"], call["output"], call["column"], &pool);
}

Json GetDiff(OpenFlow& open, const Call& call, WorkerPool& /*warm*/) {
  RequireOutput(open, call["node"], call["output"]);
  const DiffRequest request{.node = call["node"],
                            .output = call["output"],
                            .key = call.body.value("key", std::vector<std::string>()),
                            .against = call.body.value("against", ""),
                            .samples = kSampleRows};
  try {
    return {{"diff", ToJson(DiffOutput(open, request))}};
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;
    const Diagnostic& cause = error.diagnostics().at(0);
    return {{"reason", cause.message}, {"hint", cause.hint}};
  }
}

}  // namespace

EditorOperations InsightOperations() {
  return {{"getColumns", {OfFlow<GetColumns>}},
          {"getColumnLineage", {OfFlow<GetColumnLineage>}},
          {"getDiff", {.serve = OfFlow<GetDiff>, .audited_as = "diff"}}};
}

}  // namespace weir
