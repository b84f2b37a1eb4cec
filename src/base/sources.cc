#include "base/sources.h"

#include <utf8cpp/utf8.h>

#include <set>

#include "base/files.h"
#include "base/text.h"

namespace weir {

const SourceFile* Sources::Add(std::string name, std::string text) {
  return &files_.emplace_back(SourceFile{std::move(name), std::move(text)});
}

bool Sources::Has(const std::string& folder, const std::string& name) const {
  if (is_enclosed_ && !IsPlainPath(name)) return false;
  const auto unsaved = unsaved_.find(name);
  return unsaved != unsaved_.end() ? unsaved->second.has_value()
                                   : StatFile(JoinPath(folder, name)).has_value();
}

std::vector<std::string> Sources::List(const std::string& folder, const std::string& subfolder,
                                       bool (*is_wanted)(const std::string& name)) const {
  std::set<std::string> found;
  std::set<uint64_t> seen;  // A link may lead back up.
  for (std::vector<std::string> open = {subfolder}; !open.empty();) {
    const std::string path = std::move(open.back());
    open.pop_back();
    const std::optional<FileStatus> status = StatFile(JoinPath(folder, path));
    if (!status || !status->is_folder || !seen.insert(status->inode).second) continue;
    for (const std::string& name : ListFolder(JoinPath(folder, path))) {
      if (name[0] == '.' || name == "node_modules") continue;
      is_wanted(name) ? void(found.insert(JoinPath(path, name)))
                      : open.push_back(JoinPath(path, name));
    }
  }
  for (const auto& [name, text] : unsaved_) {
    if (!text) found.erase(name);
    if (text && name.starts_with(subfolder + "/") && is_wanted(NameOf(name))) found.insert(name);
  }
  return {found.begin(), found.end()};
}

std::vector<std::string> Sources::Names() const {
  std::vector<std::string> names = unread_;
  for (const SourceFile& file : files_) names.push_back(file.name);
  return names;
}

const SourceFile* Sources::Read(const std::string& folder, const std::string& name,
                                const Location& wanted_at, Problems& problems) {
  if (is_enclosed_ && !IsPlainPath(name)) {
    problems.AddError("outside-flow", wanted_at, "'" + name + "' is not one of this flow's files");
    return nullptr;
  }
  const auto unsaved = unsaved_.find(name);
  std::string text;
  try {
    if (unsaved != unsaved_.end() && !unsaved->second) throw Error::Failed(name + " is removed");
    text = unsaved != unsaved_.end() ? unsaved->second.value()
                                     : ReadFile(JoinPath(folder, name), kLargestSource);
  } catch (const Error& error) {
    unread_.push_back(name);
    problems.AddError("unreadable-file", wanted_at,
                      ReplaceAll(error.what(), JoinPath(folder, name), name));
    return nullptr;
  }
  if (utf8::starts_with_bom(text)) text.erase(0, 3);
  const size_t invalid = std::min(utf8::find_invalid(text), text.find('\0'));
  if (invalid == std::string::npos) return Add(name, std::move(text));

  text.resize(invalid);
  problems.AddError("encoding", {Add(name, std::move(text)), invalid, 1},
                    "this file is not UTF-8 text", "save it with the encoding UTF-8");
  return nullptr;
}

}  // namespace weir
