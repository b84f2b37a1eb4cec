#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands/server_options.h"

// The part of CLI11 that the commands use. The library is slow to compile, so one file includes it.

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace weir::cli {

// An option or a positional argument. Each method adds a rule to it.
class CommandOption {
 public:
  explicit CommandOption(CLI::Option* option) : option_(option) {}

  // What the help calls its value.
  CommandOption ValueName(const char* name) const;
  CommandOption Help(const char* help) const;
  CommandOption Group(const char* heading) const;
  CommandOption Required() const;
  CommandOption Needs(CommandOption other) const;
  CommandOption Excludes(CommandOption other) const;
  CommandOption OneOf(const std::vector<std::string>& choices) const;
  CommandOption Between(int64_t least, int64_t most) const;
  CommandOption ExistingFolder() const;
  // A number of bytes, as in 4GB.
  CommandOption ByteSize() const;

  // These are for a list, which otherwise takes all the words that follow.
  CommandOption OneWordEachTime() const;
  CommandOption CommaSeparated() const;
  CommandOption AtMost(int words) const;

 private:
  CLI::Option* option_;
};

// One command of `weir`. Its help lists the options in the order in which they are added.
class Subcommand {
 public:
  explicit Subcommand(CLI::App* app) : app_(app) {}

  // Returns what its options are to fill. `run` prints its answer and returns the exit code, or
  // throws an Error.
  template <class Options>
  Options& Runs(std::function<int(const Options&)> run) {
    const auto options = std::make_shared<Options>();
    run_ = [options, run = std::move(run)] { return run(*options); };
    return *options;
  }

  // A name without dashes is that of a positional argument.
  CommandOption Option(const char* names, std::string& value, const char* help);
  CommandOption Option(const char* names, std::vector<std::string>& value, const char* help);
  CommandOption Option(const char* names, int64_t& value, const char* help);
  CommandOption Option(const char* names, uint64_t& value, const char* help);
  CommandOption Option(const char* names, std::optional<int>& value, const char* help);
  CommandOption Option(const char* names, std::optional<int64_t>& value, const char* help);
  CommandOption Option(const char* names, std::optional<uint64_t>& value, const char* help);
  // Takes each value as it is, where Option would read `[a,b]` as a list of its own.
  CommandOption Repeated(const char* names, std::vector<std::string>& values, const char* help);
  CommandOption Flag(const char* names, bool& value, const char* help);
  void IgnoredFlag(const char* names, const char* help);
  // One that was added before.
  CommandOption Find(const char* name) const;

  // A shell then offers the flow's nodes for its positional argument.
  void CompleteWithNodes() { takes_node_ = true; }

 private:
  friend class ArgumentParser;

  CLI::App* app_;
  std::function<int()> run_;
  bool takes_node_ = false;
};

// What does the work of the commands that need other modules than this one uses.
struct ExternalCommands {
  std::function<int(const commands::ServeOptions&)> serve;
  std::function<int(const commands::BackupOptions&)> backup;
  std::function<int(const commands::BackupOptions&)> restore;
  std::function<int(const std::string& environment)> lsp;
};

class ArgumentParser {
 public:
  explicit ArgumentParser(ExternalCommands external);
  ArgumentParser(const ArgumentParser&) = delete;
  ArgumentParser& operator=(const ArgumentParser&) = delete;
  ~ArgumentParser();

  Subcommand& Add(const char* name, const char* summary);
  // Runs the command that the arguments name, and returns its exit code.
  int Run(int argc, char** argv);

  const ExternalCommands& external() const { return external_; }

 private:
  int PrintCompletions(const std::vector<std::string>& words) const;

  ExternalCommands external_;
  std::unique_ptr<CLI::App> app_;
  std::deque<Subcommand> commands_;
  const Subcommand* chosen_ = nullptr;
};

}  // namespace weir::cli
