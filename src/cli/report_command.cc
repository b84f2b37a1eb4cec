#include "base/cancellation.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/report/report_page.h"

namespace weir {

int ReportCommand(const Invocation& invocation) {
  constexpr uint64_t kFirstRows = 10;
  CatchInterrupts();
  const std::string path = invocation.output.empty() ? "report.html" : invocation.output;
  WriteFile(path, ReportPage(GatherReport(invocation.flow, invocation.limit.value_or(kFirstRows))));
  Terminal::Out().Write("wrote " + Printable(path) + "\n");
  return 0;
}

}  // namespace weir
