#pragma once

#include "base/stoppable_work.h"
#include "editor/browsing.h"
#include "editor/served_project.h"
#include "editor/table_changes.h"
#include "http/call.h"

namespace weir::http {

// Where the flow editor's operations find the flow that a call is about.
class Editor {
 public:
  Editor(exec::WorkerPool& workers, editor::ViewFiles& files, StoppableWork& stoppable)
      : pool(workers), views(files), stoppable_work(stoppable) {}
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  virtual ~Editor() = default;

  // By the call's `flow`, `branch` and `env`.
  virtual graph::FlowOptions FlowOf(const Call& call) = 0;
  virtual editor::LiveRun& RunOf(const Call& call) = 0;
  virtual void StartRun(const Call& call, const editor::RunRequest& request) = 0;
  virtual void ChangeTable(const Call& call, const editor::TableChange& change) = 0;
  // For work that may be heavy, and so may have to wait for a slot.
  virtual Answer Queued(const Call& /*call*/, const std::function<Answer()>& work) {
    return work();
  }
  // For a stream, which now and then asks the returned function whether the call would still be
  // let in.
  virtual std::function<bool()> OpenStream(const Call& /*call*/) {
    return [] { return true; };
  }

  // Likewise for a stream: leaves of a run's state what the user may see of it.
  virtual std::function<editor::RunState(editor::RunState)> RunViewOf(const Call& /*call*/) {
    return std::identity();
  }

  exec::WorkerPool& pool;
  editor::ViewFiles& views;
  StoppableWork& stoppable_work;
};

// What a call is about to change in its flow.
struct AskedChange {
  bool only_moves_nodes = false;
  std::vector<std::string> files;  // Besides those that its answer can undo.
};

// An operation of the flow editor. All but `serve` is what a team server does around it.
struct EditorOperation {
  Answer (*serve)(Editor&, const Call&);
  // It answers quickly or not at all, and waits for a slot among the editors' questions. Any other
  // calls Editor::Queued for what may be heavy.
  bool is_question = false;
  bool needs_disk_room = false;
  // For one that shows the flow's data: what the audit log says was read.
  const char* audited_as = nullptr;
  // For one that changes the flow.
  AskedChange (*changes)(const Call&) = nullptr;
};

using EditorOperations = std::map<std::string, EditorOperation>;

// All of those below.
EditorOperations AllEditorOperations();
EditorOperations CanvasOperations();
EditorOperations CodeOperations();
EditorOperations ProjectOperations();
EditorOperations RunOperations();
EditorOperations ResultOperations();
EditorOperations InsightOperations();
EditorOperations TableOperations();

// What a body asks of any rows.
std::vector<editor::RowFilter> DecodeFilters(const Json& body);
std::vector<editor::SortKey> DecodeSort(const Json& body);
Answer AnswerPage(editor::Browser& browser, const Json& body);
Answer AnswerProfile(editor::Browser& browser, const Json& body);
Answer AnswerChart(editor::Browser& browser, const Json& body);
Json EncodeColumns(const std::vector<Column>& columns);
Json EncodePage(const editor::Page& page);

Json EncodeConnectionTypes(const std::vector<std::string>& types);

}  // namespace weir::http
