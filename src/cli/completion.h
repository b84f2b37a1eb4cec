#pragma once

#include <map>
#include <string>
#include <vector>

// What a shell offers when Tab is pressed. The scripts in packaging/completions/ ask for it.

namespace weir::cli {

struct CompletedCommand {
  std::vector<std::string> options;
  bool takes_node = false;
};

using CompletedCommands = std::map<std::string, CompletedCommand>;  // By name.

// For the last of `words`, which follow "weir". With none, the shell offers files.
std::vector<std::string> CompleteWord(const CompletedCommands& commands,
                                      const std::vector<std::string>& words);

}  // namespace weir::cli
