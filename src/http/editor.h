#pragma once

#include "editor/browsing.h"
#include "editor/served_project.h"
#include "http/call.h"

namespace weir {

// Where the flow editor's operations find the flow that a call is about.
class Editor {
 public:
  Editor(WorkerPool& workers, ViewFiles& files, Stoppers& stops)
      : pool(workers), views(files), stoppers(stops) {}
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  virtual ~Editor() = default;

  // By the call's `flow`, `branch` and `env`.
  virtual FlowOptions FlowOf(const Call& call) = 0;
  virtual LiveRun& RunOf(const Call& call) = 0;
  virtual void StartRun(const Call& call, const RunRequest& request) = 0;
  // For work that may be heavy.
  virtual Answer InTurn(const Call& /*call*/, const std::function<Answer()>& work) {
    return work();
  }
  // For a stream, which asks it now and then: whether the call would still be let in.
  virtual std::function<bool()> Welcome(const Call& /*call*/) {
    return [] { return true; };
  }

  // Likewise for a stream: leaves of a run's state what the user may see of it.
  virtual std::function<RunState(RunState)> RunViewOf(const Call& /*call*/) {
    return std::identity();
  }

  WorkerPool& pool;
  ViewFiles& views;
  Stoppers& stoppers;
};

using EditorOperations = std::map<std::string, Answer (*)(Editor&, const Call&)>;

// These answer quickly, or not at all.
EditorOperations CanvasOperations();
EditorOperations CodeOperations();
// These take turns themselves, or need none.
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
