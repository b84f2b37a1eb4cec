#include <fmt/core.h>

#include "base/cancellation.h"
#include "editor/connection_settings.h"
#include "editor/saving.h"
#include "http/editor.h"
#include "http/http_server.h"
#include "http/serve.h"

namespace weir::http {
namespace {

class ProjectEditor : public Editor {
 public:
  using Editor::Editor;

  graph::FlowOptions FlowOf(const Call& call) override {
    graph::FlowOptions flow = project->options();
    flow.path = project->Open(call["branch"]).flow_path;
    if (!call["env"].empty()) flow.environment = call["env"];
    return flow;
  }

  editor::LiveRun& RunOf(const Call& call) override { return project->Open(call["branch"]).run; }

  void StartRun(const Call& call, const editor::RunRequest& request) override {
    const graph::FlowOptions flow = FlowOf(call);
    RunOf(call).Start(flow.environment, [options = editor::EditorRun(flow, request)](
                                            exec::Progress& progress,
                                            const store::Store::WaitNotice& on_wait) mutable {
      options.on_wait = on_wait;
      return commands::RunFlow(options, progress);
    });
  }

  void ChangeTable(const Call& call, const editor::TableChange& change) override {
    editor::ChangeTable(RunOf(call), FlowOf(call), change);
  }

  std::unique_ptr<editor::ServedProject> project;
};

Answer DescribeProject(const editor::ServedProject& project) {
  const editor::Branches branches = project.ListBranches();
  Json json = {{"name", project.name()},
               {"environment", project.options().environment},
               {"branches", branches.names}};
  if (branches.current) json["branch"] = *branches.current;
  return json;
}

Operations OperationsOf(ProjectEditor& editor) {
  Operations operations;
  operations["health"].serve = [](const Call&) { return Answer::Text("ok\n"); };
  operations["getLogin"].serve = [](const Call&) {
    return Json{{"server", "personal"}, {"oidc", false}};
  };
  operations["getProject"].serve = [&](const Call&) { return DescribeProject(*editor.project); };
  operations["createBranch"].serve = [&](const Call& call) {
    editor.project->CreateBranch(call.body.at("name"), call["branch"]);
    return DescribeProject(*editor.project);
  };
  operations["editConnection"].serve = [&](const Call& call) {
    editor::EditConnection(editor.FlowOf(call), call.body.at("version"), call.body.at("name"),
                           call.body.value("environment", ""),
                           DecodeValue(call.body.at("settings")));
    return Answer();
  };
  for (const auto& [name, operation] : AllEditorOperations())
    operations[name].serve = std::bind_front(operation.serve, std::ref(editor));
  return operations;
}

}  // namespace

void ServeProject(const commands::ServeOptions& options, const ProjectServerEvents& events) {
  CatchInterrupts();
  if (const auto path = editor::StartFlow(options.flow.path)) events.on_new_flow(*path);
  exec::WorkerPool pool;
  editor::ViewFiles views;
  StoppableWork stoppable_work;
  ProjectEditor editor(pool, views, stoppable_work);
  editor.project = std::make_unique<editor::ServedProject>(options.flow);
  HttpServer server({.kind = "personal", .port = options.port});
  TokenAdmission admission(server.port());
  events.on_listening(editor.project->name(), fmt::format("http://127.0.0.1:{}/?token={}",
                                                          server.port(), admission.token()));
  server.Run(admission, OperationsOf(editor), IsCancelled);
}

}  // namespace weir::http
