#include <fmt/core.h>

#include "base/cancellation.h"
#include "cli/terminal.h"
#include "editor/connection_settings.h"
#include "editor/saving.h"
#include "http/editor.h"
#include "http/http_server.h"
#include "http/serve.h"

namespace weir {
namespace {

class ProjectEditor : public Editor {
 public:
  using Editor::Editor;

  FlowOptions FlowOf(const Call& call) override {
    FlowOptions flow = project->options();
    flow.path = project->Open(call["branch"]).flow_path;
    if (!call["env"].empty()) flow.environment = call["env"];
    return flow;
  }

  LiveRun& RunOf(const Call& call) override { return project->Open(call["branch"]).run; }

  void StartRun(const Call& call, const RunRequest& request) override {
    const FlowOptions flow = FlowOf(call);
    RunOf(call).Start(flow.environment,
                      [options = EditorRun(flow, request)](
                          Progress& progress, const Store::WaitNotice& on_wait) mutable {
                        options.on_wait = on_wait;
                        return RunFlow(options, progress);
                      });
  }

  std::unique_ptr<ServedProject> project;
};

Answer DescribeProject(const ServedProject& project) {
  const Branches branches = project.ListBranches();
  Json json = {{"name", project.name()},
               {"environment", project.options().environment},
               {"branches", branches.names}};
  if (branches.current) json["branch"] = *branches.current;
  return json;
}

Operations OperationsOf(ProjectEditor& editor) {
  Operations operations = {
      {"getLogin",
       [](const Call&) {
         return Json{{"server", "personal"}, {"oidc", false}};
       }},
      {"getProject", [&](const Call&) { return DescribeProject(*editor.project); }},
      {"createBranch",
       [&](const Call& call) {
         editor.project->CreateBranch(call.body.at("name"), call["branch"]);
         return DescribeProject(*editor.project);
       }},
      {"editConnection", [&](const Call& call) {
         EditConnection(editor.FlowOf(call), call.body.at("version"), call.body.at("name"),
                        call.body.value("environment", ""), DecodeValue(call.body.at("settings")));
         return Answer();
       }}};
  for (const auto& group : {CanvasOperations(), ProjectOperations(), CodeOperations(),
                            RunOperations(), ResultOperations(), InsightOperations()}) {
    for (const auto& [name, operation] : group)
      operations[name] = std::bind_front(operation, std::ref(editor));
  }
  return operations;
}

}  // namespace

void ServeProject(const Invocation& invocation) {
  CatchInterrupts();
  if (const auto path = StartFlow(invocation.flow.path))
    Terminal::Err().Write("wrote " + Printable(*path) + "\n");
  WorkerPool pool;
  ViewFiles views;
  Stoppers stoppers;
  ProjectEditor editor(pool, views, stoppers);
  editor.project = std::make_unique<ServedProject>(invocation.flow);
  HttpServer server({.kind = "personal", .port = invocation.port});
  TokenAdmission admission(server.port());
  Terminal::Err().Write(fmt::format("Open this link to edit {}. Ctrl+C stops the server.\n",
                                    Printable(editor.project->name())));
  Terminal::Out().Write(
      fmt::format("http://127.0.0.1:{}/?token={}\n", server.port(), admission.token()));
  Terminal::Out().Flush();
  server.Run(admission, OperationsOf(editor), IsCancelled);
}

}  // namespace weir
