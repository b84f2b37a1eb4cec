#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/argument_parser.h"
#include "graph/flow.h"
#include "store/store.h"

// Options that several commands have.

namespace weir::cli {

// --flow, --env and --param.
void AddFlowOptions(Subcommand& command, graph::FlowOptions& flow);
// The same, and the flow may also be given without --flow.
void AddFlowArgument(Subcommand& command, graph::FlowOptions& flow);
void AddEnvironment(Subcommand& command, std::string& environment);
// --select and --exclude.
void AddSelection(Subcommand& command, std::vector<std::string>& select,
                  std::vector<std::string>& exclude);
void AddJson(Subcommand& command, bool& json);
void AddLimit(Subcommand& command, std::optional<uint64_t>& limit, const char* help);
void AddNoWait(Subcommand& command, bool& no_wait);

// Says who is being waited for, or with --no-wait refuses.
store::Store::WaitNotice WaitNoticeFor(bool no_wait);

}  // namespace weir::cli
