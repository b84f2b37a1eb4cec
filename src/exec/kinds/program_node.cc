#include <fmt/core.h>

#include "exec/kinds/kinds.h"
#include "exec/local_job.h"
#include "lang/literal.h"

namespace weir::exec {
namespace {

protocol::Program ProgramOf(RunServices& services, const graph::Node& node) {
  const std::string& name = node.definition->file->name;
  protocol::Program program{.interpreter = services.interpreters().Of(node),
                            .name = name,
                            .path = NormalPath(JoinPath(services.flow().file.folder, name)),
                            .outputs = node.outputs(),
                            .timezone = services.flow().timezone,
                            .timeout_secs = std::get<graph::ProgramNode>(node.kind).timeout_secs};
  if (program.outputs == std::vector<std::string>{"default"}) program.outputs.clear();
  for (const lang::Binding& binding : node.code.bindings) {
    program.parameters += fmt::format(
        "{} {}{}{} AS {}", program.parameters.empty() ? "SELECT" : ",", binding.is_list ? "[" : "",
        binding.sql.text(), binding.is_list ? "]" : "", lang::QuoteName(binding.name));
  }
  return program;
}

class ProgramRunner : public KindRunner {
 public:
  void AddIngredients(RunServices& services, const graph::Node& node,
                      plan::Recipe& recipe) const override {
    recipe.Add(plan::Ingredient::Kind::kInterpreter, {},
               services.interpreters().Of(node).fingerprint);
  }

  void PlanJobs(const NodeWork& work, Attempt& attempt) const override {
    protocol::NodeJob& job = PlanLocalJob(work, attempt);
    job.program = ProgramOf(work.services, work.node());
  }

  std::vector<store::Output> TakeOutputs(const NodeWork& work, const Attempt& attempt,
                                         const protocol::Reply& reply) const override {
    return StageOutputFiles(work, attempt, reply);
  }
};

}  // namespace

const KindRunner& RunnerFor(const graph::ProgramNode& /*kind*/) {
  static const ProgramRunner runner;
  return runner;
}

}  // namespace weir::exec
