#include "commands/templates.h"

#include "base/files.h"
#include "graph/library.h"
#include "load/load_flow.h"

namespace weir::commands {

std::vector<TemplateInfo> ListTemplates(const std::string& path, const std::string& name) {
  graph::Flow flow;
  flow.file.folder =
      StatFile(path).value_or(FileStatus()).is_folder ? path : load::FindFlowFile(path).folder;
  Problems problems;
  graph::Library library(flow, problems);
  std::vector<TemplateInfo> templates;
  for (const std::string& each : name.empty() ? library.TemplateNames() : std::vector{name}) {
    const lang::Definition* definition = library.FromTemplate(Value::Text(each));
    if (definition == nullptr) continue;
    TemplateInfo& info = templates.emplace_back(TemplateInfo{
        each, definition->label, definition->description, library.IsBuiltIn(definition)});
    for (const lang::Port& input : definition->inputs) info.inputs.push_back(input.name);
    for (const lang::Parameter& parameter : definition->parameters) {
      info.parameters.push_back({parameter.name, parameter.written_type, !parameter.default_value});
    }
    info.outputs = definition->outputs;
    info.text = definition->file->text;
  }
  if (templates.empty()) throw Error(Error::Kind::kRefused, problems.Sorted());
  return templates;
}

}  // namespace weir::commands
