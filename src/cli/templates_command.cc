#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/templates.h"

namespace weir::cli {
namespace {

struct TemplatesArguments {
  graph::FlowOptions flow;
  bool json = false;
  std::string name;
};

std::string TemplateJson(const commands::TemplateInfo& info) {
  const auto strings = [](std::vector<std::string> texts) {
    for (std::string& text : texts) text = JsonString(text);
    return Join(texts, ",");
  };
  std::vector<std::string> parameters;
  for (const commands::TemplateInfo::Setting& setting : info.parameters) {
    parameters.push_back(fmt::format(R"({{"name":{},"type":{},"required":{}}})",
                                     JsonString(setting.name), JsonString(setting.type),
                                     setting.required));
  }
  return fmt::format(
      R"({{"name":{},"label":{},"description":{},"built_in":{},"inputs":[{}],"params":[{}],"outputs":[{}]}})",
      JsonString(info.name), JsonString(info.label), JsonString(info.description), info.built_in,
      strings(info.inputs), Join(parameters, ","), strings(info.outputs));
}

int TemplatesCommand(const TemplatesArguments& arguments) {
  const std::vector<commands::TemplateInfo> templates =
      commands::ListTemplates(arguments.flow.path, arguments.name);
  Rows table{.columns = {{"template"}, {"label"}, {"description"}}};
  std::vector<std::string> objects;
  for (const commands::TemplateInfo& info : templates) {
    table.rows.push_back(
        {info.name, info.label + (info.built_in ? "" : " (project)"), info.description});
    objects.push_back(TemplateJson(info));
  }
  Terminal::Out().Write(arguments.json           ? R"({"templates":[)" + Join(objects, ",") + "]}\n"
                        : arguments.name.empty() ? FormatTable(table, Terminal::Out())
                                                 : templates[0].text);
  return 0;
}

}  // namespace

void AddTemplatesCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("templates", "List the templates, or print one");
  auto& arguments = command.Runs<TemplatesArguments>(TemplatesCommand);
  AddFlowOptions(command, arguments.flow);
  AddJson(command, arguments.json);
  command.Option("NAME", arguments.name, "Print this template's SQL, with its parameters");
}

}  // namespace weir::cli
