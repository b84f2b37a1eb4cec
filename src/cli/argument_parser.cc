#include "cli/argument_parser.h"

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "cli/completion.h"
#include "cli/terminal.h"

namespace weir::cli {
namespace {

// The parser words a wrong count of values as "--format: 1 required TEXT missing".
std::string Complaint(const CLI::ParseError& error) {
  std::string said = error.what();
  if (error.get_exit_code() != static_cast<int>(CLI::ExitCodes::ArgumentMismatch)) return said;
  return said.substr(0, said.find(':')) +
         (said.ends_with(" missing") ? " needs a value" : " may be given only once");
}

}  // namespace

CommandOption CommandOption::ValueName(const char* name) const {
  return CommandOption(option_->type_name(name));
}

CommandOption CommandOption::Help(const char* help) const {
  return CommandOption(option_->description(help));
}

CommandOption CommandOption::Group(const char* heading) const {
  return CommandOption(option_->group(heading));
}

CommandOption CommandOption::Required() const {
  return CommandOption(option_->required());
}

CommandOption CommandOption::Needs(CommandOption other) const {
  return CommandOption(option_->needs(other.option_));
}

CommandOption CommandOption::Excludes(CommandOption other) const {
  return CommandOption(option_->excludes(other.option_));
}

CommandOption CommandOption::OneOf(const std::vector<std::string>& choices) const {
  return CommandOption(option_->check(CLI::IsMember(choices))->type_name(""));
}

CommandOption CommandOption::Between(int64_t least, int64_t most) const {
  return CommandOption(option_->check(CLI::Range(least, most).description("")));
}

CommandOption CommandOption::ExistingFolder() const {
  return CommandOption(option_->check(CLI::Validator(CLI::ExistingDirectory).description("")));
}

CommandOption CommandOption::ByteSize() const {
  return CommandOption(option_->transform(CLI::AsSizeValue(false).description("")));
}

CommandOption CommandOption::OneWordEachTime() const {
  return CommandOption(option_->allow_extra_args(false));
}

CommandOption CommandOption::CommaSeparated() const {
  return CommandOption(option_->delimiter(',')->allow_extra_args(false));
}

CommandOption CommandOption::AtMost(int words) const {
  return CommandOption(option_->expected(0, words));
}

CommandOption Subcommand::Option(const char* names, std::string& value, const char* help) {
  return CommandOption(app_->add_option(names, value, help));
}

CommandOption Subcommand::Option(const char* names, std::vector<std::string>& value,
                                 const char* help) {
  return CommandOption(app_->add_option(names, value, help));
}

CommandOption Subcommand::Option(const char* names, int64_t& value, const char* help) {
  return CommandOption(app_->add_option(names, value, help));
}

CommandOption Subcommand::Option(const char* names, uint64_t& value, const char* help) {
  return CommandOption(app_->add_option(names, value, help));
}

CommandOption Subcommand::Option(const char* names, std::optional<int>& value, const char* help) {
  return CommandOption(app_->add_option(names, value, help));
}

CommandOption Subcommand::Option(const char* names, std::optional<int64_t>& value,
                                 const char* help) {
  return CommandOption(app_->add_option(names, value, help));
}

CommandOption Subcommand::Option(const char* names, std::optional<uint64_t>& value,
                                 const char* help) {
  return CommandOption(app_->add_option(names, value, help));
}

CommandOption Subcommand::Repeated(const char* names, std::vector<std::string>& values,
                                   const char* help) {
  const auto take = [&values](const std::string& value) { values.push_back(value); };
  return CommandOption(
      app_->add_option_function<std::string>(names, take, help)->trigger_on_parse());
}

CommandOption Subcommand::Flag(const char* names, bool& value, const char* help) {
  return CommandOption(app_->add_flag(names, value, help));
}

void Subcommand::IgnoredFlag(const char* names, const char* help) {
  app_->add_flag(names)->description(help);
}

CommandOption Subcommand::Find(const char* name) const {
  return CommandOption(app_->get_option(name));
}

ArgumentParser::ArgumentParser(ExternalCommands external)
    : external_(std::move(external)),
      app_(std::make_unique<CLI::App>(
          "Weir runs flows of SQL nodes on DuckDB, and publishes only what passed its tests.",
          "weir")) {
  app_->set_version_flag("--version", "weir " WEIR_VERSION);
  app_->require_subcommand(0, 1);
  app_->footer(
      "Start with 'weir init shop'. 'weir COMMAND --help' describes a command.\n"
      "Exit codes: 0 done, 1 something failed, 2 refused before anything ran, 130 interrupted.");
}

ArgumentParser::~ArgumentParser() = default;

Subcommand& ArgumentParser::Add(const char* name, const char* summary) {
  Subcommand& command = commands_.emplace_back(app_->add_subcommand(name, summary));
  command.app_->group("Commands")->callback([this, &command] { chosen_ = &command; });
  return command;
}

int ArgumentParser::PrintCompletions(const std::vector<std::string>& words) const {
  CompletedCommands completed;
  for (const Subcommand& command : commands_) {
    CompletedCommand& entry = completed[command.app_->get_name()];
    entry.takes_node = command.takes_node_;
    for (const CLI::Option* option : command.app_->get_options()) {
      for (const std::string& spelling : option->get_lnames())
        entry.options.push_back("--" + spelling);
    }
  }
  for (const std::string& word : CompleteWord(completed, words)) PrintLine(word);
  return 0;
}

int ArgumentParser::Run(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "--complete")
    return PrintCompletions({argv + 2, argv + argc});
  std::vector<std::string> names;
  for (const Subcommand& command : commands_) names.push_back(command.app_->get_name());
  if (argc > 1 && argv[1][0] != '-' && !Contains(names, argv[1]))
    throw Error::Refused("unknown command '" + std::string(argv[1]) + "'", Suggest(argv[1], names));
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app_->exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string command = argc > 1 && argv[1][0] != '-' ? std::string(argv[1]) + " " : "";
    throw Error::Refused(Complaint(error), "see 'weir " + command + "--help'");
  }
  if (chosen_ != nullptr) return chosen_->run_();
  Terminal::Err().Write(app_->help());
  return static_cast<int>(Error::Kind::kRefused);
}

}  // namespace weir::cli
