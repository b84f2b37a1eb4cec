#pragma once

#include <string>
#include <string_view>

#include "base/clock.h"
#include "cli/terminal.h"
#include "exec/progress.h"
#include "exec/run_report.h"

namespace weir::cli {

// As wide as the status that starts a line, so that what follows lines up below the name.
constexpr std::string_view kStatusIndent = "         ";

// Reports a run on standard error, with a line that is redrawn while it works on a terminal.
class RunPrinter : public exec::Progress {
 public:
  RunPrinter() = default;
  ~RunPrinter() override { ClearLine(); }

  void NodeEnded(const store::NodeReport& node) override;
  void Working(size_t done, size_t total, const std::vector<std::string>& running) override;

  void PeriodsDone(const std::string& node, size_t done, size_t total) override;
  // Adds the blocked nodes, and cached ones that have a warning.
  void Finish(const exec::RunReport& run);

 private:
  void ClearLine();

  Stopwatch stopwatch_;
  int64_t drawn_at_ = 0;
  bool line_drawn_ = false;
  std::map<std::string, std::string> periods_;  // How far each node with periods is.
  int64_t periods_told_at_ = 0;
};

// Runs a flow or a refresh, heeding Ctrl+C, and prints how it went. Returns the exit code.
int ReportRun(bool as_json, bool is_refresh,
              const std::function<exec::RunReport(exec::Progress&)>& start);

// A node's line, with its messages, failed tests and errors below it.
std::string FormatNode(const store::NodeReport& node, const Terminal& terminal);

}  // namespace weir::cli
