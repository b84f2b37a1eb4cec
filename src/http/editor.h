#pragma once

#include "base/stoppable_work.h"
#include "editor/browsing.h"
#include "editor/served_project.h"
#include "http/call.h"

namespace weir {

// Where the flow editor's operations find the flow that a call is about.
class Editor {
 public:
  Editor(WorkerPool& workers, ViewFiles& files, StoppableWork& stoppable)
      : pool(workers), views(files), stoppable_work(stoppable) {}
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  virtual ~Editor() = default;

  // By the call's `flow`, `branch` and `env`.
  virtual FlowOptions FlowOf(const Call& call) = 0;
  virtual LiveRun& RunOf(const Call& call) = 0;
  virtual void StartRun(const Call& call, const RunRequest& request) = 0;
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
  virtual std::function<RunState(RunState)> RunViewOf(const Call& /*call*/) {
    return std::identity();
  }

  WorkerPool& pool;
  ViewFiles& views;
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

// What a body asks of any rows.
std::vector<RowFilter> DecodeFilters(const Json& body);
std::vector<SortKey> DecodeSort(const Json& body);
Answer AnswerPage(Browser& browser, const Json& body);
Answer AnswerProfile(Browser& browser, const Json& body);
Answer AnswerChart(Browser& browser, const Json& body);
Json EncodeColumns(const std::vector<Column>& columns);
Json EncodePage(const Page& page);

Json EncodeConnectionTypes(const std::vector<std::string>& types);

}  // namespace weir
