#pragma once

#include <map>
#include <optional>
#include <string>

#include "graph/flow.h"

namespace weir::load {

// components/NAME.yaml: a sub-flow with inputs, parameters and outputs of its own.
struct Component {
  std::string name;
  std::vector<std::string> inputs;
  Value parameters;  // Declared as variables are.
  Value nodes;
  Value outputs;  // Each name with an inner node's output.
};

// Reads each component once.
class Components {
 public:
  Components(graph::Flow& flow, Problems& problems) : flow_(flow), problems_(problems) {}

  // Null after reporting why.
  const Component* Find(const Value& name);

  // Makes the parameters of one use of `component` into variables that only its own nodes see.
  // Its values are read in `outer_scope`; the new variables are in `scope`.
  void Bind(const Component& component, const lang::Arguments& use, const std::string& outer_scope,
            const std::string& scope);

 private:
  std::optional<Component> Read(const Value& name);

  graph::Flow& flow_;
  Problems& problems_;
  std::map<std::string, std::optional<Component>> known_;
};

}  // namespace weir::load
