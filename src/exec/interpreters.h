#pragma once

#include <map>
#include <optional>
#include <string>

#include "graph/flow.h"
#include "protocol/jobs.h"

namespace weir {

// Finds what runs a flow's Python, R and JavaScript nodes, once for each language.
class Interpreters {
 public:
  explicit Interpreters(const Flow& flow) : flow_(flow) {}

  // Its fingerprint changes with the interpreter, its packages, and the modules beside the flow's
  // nodes. Throws, at the node, what to install.
  const Interpreter& Of(const Node& node);
  // What to install, if the node needs a program that is not found. It starts no process.
  std::optional<Diagnostic> Missing(const Node& node) const;

 private:
  std::string NameFor(const Language& language) const;

  const Flow& flow_;
  std::map<std::string_view, Interpreter> found_;
};

// The text of a file of `runners/`.
std::string RunnerText(std::string_view name);

// What a confined worker must be able to read and execute to start the program.
std::vector<std::string> InstallationOf(const std::string& program);

}  // namespace weir
