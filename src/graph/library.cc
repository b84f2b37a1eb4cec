#include "graph/library.h"

#include <fmt/core.h>

#include <set>

#include "base/embedded.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "sql/functions.h"

namespace weir::graph {

std::string LoaderOf(const std::string& path) {
  std::string name = PublicUrl(path);
  if (ExtensionOf(name) == "gz") name.resize(name.rfind('.'));
  const std::string extension = ExtensionOf(name);
  if (IsOneOf(extension, "csv tsv")) return "load_csv";
  if (IsOneOf(extension, "json ndjson jsonl")) return "load_json";
  if (IsOneOf(extension, sql::kWorkbookExtensions)) return "load_xlsx";
  return extension == "parquet" ? "load_parquet" : "";
}

std::optional<std::string> OnlyFile(const FoundFiles::ById& files, const std::string& id,
                                    const Location& wanted_at, Problems& problems) {
  const auto found = files.find(Lower(id));
  if (found == files.end()) return std::nullopt;
  if (found->second.size() > 1) {
    problems.AddError("duplicate-id", wanted_at,
                      fmt::format("duplicate id: {} would each be the node '{}'",
                                  Join(found->second, " and "), id),
                      "rename one of the files");
  }
  return found->second[0];
}

std::string FileOfEntry(const FoundFiles& found, const std::string& id, const std::string& kind,
                        const Location& wanted_at, Problems& problems) {
  const bool is_data = kind.empty() ? !found.code.contains(Lower(id)) : kind == "source";
  return OnlyFile(is_data ? found.data : found.code, id, wanted_at, problems).value_or("");
}

const lang::Definition* Library::FromFile(const std::string& path, const Location& wanted_at) {
  const auto [entry, is_new] = files_.try_emplace(path, nullptr);
  if (is_new) {
    if (const SourceFile* file =
            flow_.sources.Read(flow_.file.folder, path, wanted_at, problems_)) {
      // Its problems are those of every node that runs it.
      const std::string node = problems_.Blame({});
      entry->second = &flow_.definitions.emplace_back(lang::ParseDefinition(*file, problems_));
      problems_.Blame(node);
    }
  }
  return entry->second;
}

const lang::Definition* Library::FromProgram(const std::string& path,
                                             const lang::Language& language,
                                             const std::vector<std::string>& outputs,
                                             const Location& wanted_at) {
  const SourceFile* file = flow_.sources.Read(flow_.file.folder, path, wanted_at, problems_);
  if (file == nullptr) return nullptr;
  lang::Definition& definition = flow_.definitions.emplace_back(
      lang::Definition{.file = file, .plain = true, .language = &language});
  definition.outputs = outputs.empty() ? std::vector<std::string>{"default"} : outputs;
  for (const std::string& name : definition.outputs)
    definition.blocks.push_back({.name = name, .location = {file, 0, 0}});
  definition.fingerprint = Digest(fmt::format("{}\n{}\n{}", language.kind, Join(outputs, " "),
                                              ReplaceAll(file->text, "\r\n", "\n")));
  return &definition;
}

const lang::Definition* Library::BuiltIn(const std::string& name, bool as_source) {
  const lang::Definition*& definition = built_ins_[{name, as_source}];
  for (const EmbeddedFile& file : BuiltInTemplates()) {
    if (definition != nullptr || file.path != name + ".sql") continue;
    const SourceFile* source = flow_.sources.Add(
        name,
        ReplaceAll(file.text, "@output result", as_source ? "@output default" : "@output result"));
    definition = &flow_.definitions.emplace_back(lang::ParseDefinition(*source, problems_));
  }
  return definition;
}

const lang::Definition* Library::FromTemplate(const Value& name) {
  const std::string path = "templates/" + name.text + ".sql";
  if (files_.contains(path) || flow_.sources.Has(flow_.file.folder, path)) {
    return FromFile(path, name.location);
  }
  const lang::Definition* definition = BuiltIn(name.text, false);
  if (definition == nullptr) {
    problems_.AddError("unknown-template", name.location,
                       fmt::format("no template is named '{}'", name.text),
                       Suggest(name.text, TemplateNames()));
  }
  return definition;
}

const lang::Definition* Library::ForSource(const Value& path) {
  if (const std::string loader = LoaderOf(path.text); !loader.empty()) return BuiltIn(loader, true);
  problems_.AddError("unknown-format", path.location,
                     fmt::format("cannot tell the format of '{}' from its name", path.text),
                     "a source ends in .csv, .tsv, .json, .ndjson, .parquet, .xlsx, .xls or .ods; "
                     "for another name "
                     "use a template such as load_csv");
  return nullptr;
}

bool Library::IsBuiltIn(const lang::Definition* definition) const {
  return std::ranges::any_of(built_ins_, [&](auto& entry) { return entry.second == definition; });
}

std::vector<std::string> Library::TemplateNames() const {
  std::vector<std::string> files = ListFolder(JoinPath(flow_.file.folder, "templates"));
  for (const EmbeddedFile& file : BuiltInTemplates()) files.emplace_back(file.path);
  std::set<std::string> names;
  for (const std::string& file : files) {
    if (file.ends_with(".sql")) names.insert(file.substr(0, file.size() - 4));
  }
  return {names.begin(), names.end()};
}

}  // namespace weir::graph
