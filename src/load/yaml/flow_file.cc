#include "load/yaml/flow_file.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "graph/value_fields.h"
#include "graph/variable_declarations.h"

#include "load/yaml/publish_entry.h"

namespace weir::load {
namespace {

constexpr std::string_view kFlowKeys =
    "nodes discover variables params keep publish resources environments timezone memory_limit "
    "name label "
    "description extensions interpreters engine specification_version";

void CheckEnvironment(const Value& declared, const graph::Flow& flow, Problems& problems) {
  std::vector<std::string> names;
  for (const Value& name : declared.items) names.push_back(name.text);
  if (names.empty() || Contains(names, flow.environment)) return;
  problems.AddError("unknown-environment", declared.location,
                    fmt::format("the flow has no environment '{}'", flow.environment),
                    Suggest(flow.environment, names));
}

void ReadSettings(const graph::Fields& fields, graph::Flow& flow, Problems& problems) {
  if (const Value* keep = fields.Scalar("keep")) {
    flow.keep = keep->text == "all" ? graph::Keep::kAll : graph::Keep::kAuto;
    if (keep->text != "all" && keep->text != "auto") {
      problems.AddError("invalid-value", keep->location,
                        fmt::format("'keep' takes auto or all, not '{}'", keep->text));
    }
  }
  if (const Value* resources = fields.Scalar("resources")) {
    flow.resources = NormalPath(JoinPath(flow.file.folder, resources->text));
    if (flow.host->KeepsFlowInFolder() && !IsPlainPath(resources->text)) {
      flow.resources = flow.file.folder;
      problems.AddError("outside-flow", resources->location, "'resources' must be inside the flow");
    } else if (!StatFile(flow.resources).value_or(FileStatus()).is_folder) {
      problems.AddError("missing-file", resources->location,
                        fmt::format("there is no folder '{}'", resources->text));
    }
  }
  if (const Value* limit = fields.Scalar("memory_limit")) {
    flow.memory_limit = limit->text;
    const std::string flaw = graph::CheckMemoryLimit(limit->text);
    if (!flaw.empty()) problems.AddError("invalid-value", limit->location, flaw);
  }
  if (const Value* engine = fields.Scalar("engine")) flow.engine = *engine;
  if (const Value* timezone = fields.Scalar("timezone")) flow.timezone = timezone->text;
  for (const Value& extension : fields.List("extensions").items) {
    flow.extensions.push_back(Lower(extension.text));
    if (IsIdentifier(extension.text)) continue;
    problems.AddError("invalid-extension", extension.location,
                      "'extensions' lists extensions by name");
  }
  CheckEnvironment(fields.List("environments"), flow, problems);
}

// A pipeline's may hold anything, and only what Weir knows counts.
void ReadInterpreters(const Value& given, bool is_pipeline, graph::Flow& flow, Problems& problems) {
  Problems ignored;
  const graph::Fields fields(given, "'interpreters'", "python r javascript",
                             is_pipeline ? ignored : problems);
  for (const lang::Language& language : lang::kLanguages) {
    if (const Value* path = fields.Scalar(language.kind))
      flow.interpreters.emplace(language.kind, path->text);
  }
  flow.interpreters = flow.host->ChooseInterpreters(std::move(flow.interpreters));
}

}  // namespace

std::optional<FlowDocument> ReadFlowFile(const SourceFile& file, const graph::FlowOptions& options,
                                         graph::Flow& flow, Problems& problems) {
  std::optional<Value> parsed = ParseYaml(file, problems);
  if (!parsed) return {};
  const Value& document = *parsed;
  const bool is_pipeline = document.Find("specification_version") != nullptr;
  const graph::Fields fields(document, "a flow",
                             std::string(kFlowKeys) + (is_pipeline ? " metadata" : ""), problems);
  if (is_pipeline) flow.keep = graph::Keep::kAll;
  ReadSettings(fields, flow, problems);
  const Value* interpreters = fields.Any("interpreters");
  ReadInterpreters(interpreters != nullptr ? *interpreters : Value::Map(), is_pipeline, flow,
                   problems);
  graph::DeclareVariables(graph::VariableDeclarations(fields, problems), options.parameters, flow,
                          problems);
  if (const Value* publish = fields.Any("publish")) {
    flow.publication = ReadPublication(*publish, flow, problems);
  }
  const bool discovers = fields.Boolean("discover").value_or(false);
  if (document.IsMap() && fields.Any("nodes") == nullptr && !discovers) {
    problems.AddError("missing-key", document.location, "a flow needs 'nodes'",
                      "or 'discover: true', which makes a node of each file in nodes/ and models/");
  }
  const bool has_entries = !fields.List("nodes").items.empty();
  return FlowDocument{has_entries ? std::move(parsed->Put("nodes")) : Value(), is_pipeline,
                      discovers};
}

}  // namespace weir::load
