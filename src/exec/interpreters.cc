#include "exec/interpreters.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/embedded.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/observed_files.h"
#include "base/process.h"
#include "base/text.h"

namespace weir::exec {
namespace {

std::string IdentityOf(const std::string& path) {
  return path + "\t" + FileIdentity(path) + "\n";
}

// Empty when there is none.
std::string FindProgram(const std::string& name, const std::string& folder) {
  FileObserver::GiveUp();
  std::vector<std::string> candidates = {NormalPath(JoinPath(folder, name))};
  if (name.find('/') == std::string::npos) {
    const char* path = std::getenv("PATH");
    candidates = Split(path != nullptr ? path : "/usr/bin", ':');
    for (std::string& candidate : candidates)
      candidate = std::filesystem::absolute(candidate + "/" + name);
  }
  for (const std::string& candidate : candidates) {
    if (access(candidate.c_str(), X_OK) == 0 && !StatFile(candidate).value().is_folder)
      return candidate;
  }
  return {};
}

// Its version, and then each folder of packages. A server asks again only for another program.
std::vector<std::string> AskInterpreter(const lang::Language& language,
                                        const std::string& program) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<std::string>> answers;
  if (language.kind == "javascript") return {""};
  const std::lock_guard lock(mutex);
  std::vector<std::string>& answer = answers[IdentityOf(program)];
  if (!answer.empty()) return answer;
  const ProgramOutput said = RunProgram(
      language.kind == "python"
          ? std::vector<
                std::string>{program, "-c",
                             "import sys; print(sys.version_info, *sys.path[1:], sep='\\n')"}
          : std::vector<std::string>{program, "--no-init-file", "--default-packages=NULL", "-e",
                                     "writeLines(c(R.version.string, .libPaths()))"});
  if (!said.succeeded || said.out.empty())
    throw Error::Failed(fmt::format("{} does not start: {}", program, Head(Trim(said.err), 300)));
  return answer = Split(Trim(said.out), '\n');
}

std::string PackagesOf(const lang::Language& language, const std::string& program) {
  const std::vector<std::string> answer = AskInterpreter(language, program);
  std::string packages = answer[0];
  for (size_t i = 1; i < answer.size(); ++i) {
    const char* pattern = language.kind == "python" ? "/*-info/*" : "/*/DESCRIPTION";
    for (const std::string& file : Glob("/", EscapeGlob(answer[i]) + pattern)) {
      if (IsOneOf(NameOf(file), "METADATA PKG-INFO DESCRIPTION")) packages += IdentityOf(file);
    }
  }
  return packages;
}

void AddImportedWords(std::string text, std::set<std::string>& words) {
  text = ReplaceAll(text, "source(", " import ");
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::ispunct(c) != 0 && c != '_' && c != '-'; }, ' ');
  for (const std::string& line : Split(text, '\n')) {
    const std::vector<std::string> found = Split(Trim(line), ' ');
    if (Contains(found, "import") || Contains(found, "from") || Contains(found, "require"))
      words.insert(found.begin(), found.end());
  }
}

// The files that nodes may import: those in their folders, but for a node's own that no line which
// imports mentions.
std::string ModulesOf(const graph::Flow& flow, const lang::Language& language) {
  std::set<std::string> folders;
  std::set<std::string> nodes;
  for (const graph::Node& node : flow.nodes) {
    if (node.definition == nullptr || node.definition->language != &language) continue;
    const std::string path = NormalPath(JoinPath(flow.file.folder, node.definition->file->name));
    nodes.insert(path);
    folders.insert(FolderOf(path));
  }
  const bool is_javascript = language.kind == "javascript";
  std::string modules;
  for (const std::string& folder : folders) {
    std::vector<std::string> names = ListFolder(folder);
    std::ranges::sort(names);
    std::erase_if(names, [&](const std::string& name) {
      return !IsOneOf(ExtensionOf(name), is_javascript ? "js mjs cjs" : language.extension);
    });
    std::set<std::string> imported;
    for (const std::string& name : names)
      AddImportedWords(ReadFile(JoinPath(folder, name)), imported);
    for (const std::string& name : names) {
      const std::string path = JoinPath(folder, name);
      if (!nodes.contains(path) || imported.contains(name.substr(0, name.find('.'))))
        modules += name + DigestFile(path);
    }
    for (std::string above = folder; is_javascript && above != "/"; above = FolderOf(above))
      modules += FileIdentity(above + "/node_modules/.package-lock.json");
  }
  return modules;
}

}  // namespace

std::string Interpreters::NameFor(const lang::Language& language) const {
  const auto named = flow_.interpreters.find(std::string(language.kind));
  return named != flow_.interpreters.end() ? named->second : std::string(language.interpreter);
}

std::optional<Diagnostic> Interpreters::Missing(const graph::Node& node) const {
  if (node.definition == nullptr || node.definition->language == nullptr) return std::nullopt;
  const lang::Language& language = *node.definition->language;
  const std::string name = NameFor(language);
  if (!FindProgram(name, flow_.file.folder).empty()) return std::nullopt;
  return Diagnose("missing-interpreter", node.arguments.location,
                  fmt::format("there is no program '{}' to run this {} node", name, language.label),
                  fmt::format("install {}, or name it under interpreters: {{{}: PATH}}",
                              language.to_install, language.kind));
}

const protocol::Interpreter& Interpreters::Of(const graph::Node& node) {
  const lang::Language& language = *node.definition->language;
  if (const auto known = found_.find(language.kind); known != found_.end()) return known->second;
  if (const std::optional<Diagnostic> missing = Missing(node))
    throw Error(Error::Kind::kFailed, {*missing});
  protocol::Interpreter interpreter{std::string(language.kind),
                                    FindProgram(NameFor(language), flow_.file.folder)};
  interpreter.runner_name = language.runner;
  interpreter.runner = RunnerText(language.runner);
  interpreter.fingerprint =
      Digest(interpreter.runner + IdentityOf(interpreter.program) +
             PackagesOf(language, interpreter.program) + ModulesOf(flow_, language));
  return found_[language.kind] = std::move(interpreter);
}

std::string RunnerText(std::string_view name) {
  return std::string(std::ranges::find(Runners(), name, &EmbeddedFile::path)->text);
}

std::vector<std::string> InstallationOf(const std::string& program) {
  // A virtual environment's program is a link into another installation.
  std::vector<std::string> folders;
  for (const std::string& path : {program, std::filesystem::weakly_canonical(program).string()}) {
    const std::string folder = FolderOf(path);
    folders.push_back(NameOf(folder) == "bin" && folder != "/bin" ? FolderOf(folder) : folder);
  }
  return folders;
}

}  // namespace weir::exec
