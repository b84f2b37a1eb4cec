#pragma once

#include <map>
#include <optional>
#include <string>

#include "graph/flow.h"
#include "protocol/jobs.h"

namespace weir::exec {

// Finds what runs a flow's Python, R and JavaScript nodes, once for each language.
class Interpreters {
 public:
  explicit Interpreters(const graph::Flow& flow) : flow_(flow) {}

  // Its fingerprint changes with the interpreter, its packages, and the modules beside the flow's
  // nodes. Throws, at the node, what to install.
  const protocol::Interpreter& Of(const graph::Node& node);
  // What to install, if the node needs a program that is not found. It starts no process.
  std::optional<Diagnostic> Missing(const graph::Node& node) const;

 private:
  std::string NameFor(const lang::Language& language) const;

  const graph::Flow& flow_;
  std::map<std::string_view, protocol::Interpreter> found_;
};

// The text of a file of `runners/`.
std::string RunnerText(std::string_view name);

// What a confined worker must be able to read and execute to start the program.
std::vector<std::string> InstallationOf(const std::string& program);

}  // namespace weir::exec
