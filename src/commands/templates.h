#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"

namespace weir::commands {

struct TemplateInfo {
  struct Setting {
    std::string name;
    std::string type;
    bool required = false;
  };

  std::string name;
  std::string label;
  std::string description;
  bool built_in = false;
  std::vector<std::string> inputs;
  std::vector<Setting> parameters;
  std::vector<std::string> outputs;
  std::string text;
};

// The built-in templates and those of the project at `path`, which need not hold a flow. With a
// `name`, only that one.
std::vector<TemplateInfo> ListTemplates(const std::string& path, const std::string& name);

}  // namespace weir::commands
