#include "commands/column_lineage.h"
#include "commands/diff.h"
#include "commands/flow_session.h"
#include "commands/review/review.h"
#include "editor/inspector.h"
#include "exec/column_inference.h"
#include "graph/graph.h"
#include "http/editor.h"

namespace weir::http {
namespace {

constexpr uint64_t kSampleRows = 20;

template <Json (*kAnswer)(commands::FlowSession&, const Call&)>
Answer OfFlow(Editor& editor, const Call& call) {
  return editor.Queued(call, [&] {
    commands::FlowSession session({.flow = editor.FlowOf(call), .pool = &editor.pool});
    return Answer(kAnswer(session, call));
  });
}

Json EncodeNote(const editor::ColumnNotes& note) {
  Json json = {{"name", note.name}, {"description", note.description}, {"rules", note.rules}};
  if (!note.inherited_from.empty()) json["inherited_from"] = note.inherited_from;
  return json;
}

Json GetColumns(commands::FlowSession& session, const Call& call) {
  const auto [node, output] =
      commands::RequireOutput(session.checked, call["node"], call["output"]);
  const exec::BoundNode bound =
      exec::InferColumns(session.services, session.preparer, graph::Only(session.flow, node))[node];
  const Json notes = EncodeEach(editor::NotesOfColumns(session, {node, output}), EncodeNote);
  if (output < bound.outputs.size() && !bound.outputs[output].empty())
    return {{"columns", EncodeColumns(bound.outputs[output])}, {"notes", notes}};
  return {{"columns", Json::array()},
          {"notes", notes},
          {"unknown", bound.unknown.empty() ? "it has an error" : bound.unknown}};
}

Json GetColumnLineage(commands::FlowSession& session, const Call& call) {
  return commands::ColumnLineage(session, call["node"], call["output"], call["column"]);
}

Json GetDiff(commands::FlowSession& session, const Call& call) {
  commands::RequireOutput(session.checked, call["node"], call["output"]);
  const commands::DiffRequest request{.node = call["node"],
                                      .output = call["output"],
                                      .key = call.body.value("key", std::vector<std::string>()),
                                      .against = call.body.value("against", ""),
                                      .samples = kSampleRows};
  try {
    exec::Progress silent;
    // A page names no file of this machine.
    return {{"diff", commands::ToJson(request.against.starts_with("git:")
                                          ? commands::ReviewOutput(session, request, silent)
                                          : commands::DiffOutput(session, request))}};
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

}  // namespace weir::http
