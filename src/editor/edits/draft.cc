#include "editor/edits/draft.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <filesystem>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/staged_file.h"
#include "store/data_folder.h"

namespace weir::editor {
namespace {

Error ChangedMeanwhile(const std::string& path) {
  return Error::Conflict(
      fmt::format("{} was changed by something else, so it was not saved", path));
}

}  // namespace

std::string VersionOf(const std::optional<std::string>& text) {
  return text ? Digest(*text) : "";
}

std::string PathInside(const std::string& folder, const std::string& path) {
  std::error_code broken;
  std::string real = std::filesystem::weakly_canonical(JoinPath(folder, path), broken);
  const std::string root = JoinPath(folder, "x").substr(0, JoinPath(folder, "x").size() - 1);
  if (broken || path.find('\0') != std::string::npos || !real.starts_with(root) ||
      real.find("/.", root.size() - 1) != std::string::npos || IsWithin(root + kDataFolder, real)) {
    throw Error::Refused(fmt::format("'{}' is hidden, or outside the project", path));
  }
  return real;
}

std::optional<std::string> Draft::ReadDisk(const std::string& path) const {
  const std::string full = JoinPath(folder_, path);
  return StatFile(full) ? std::optional(ReadFile(full, kLargestSource)) : std::nullopt;
}

Draft::Entry& Draft::Open(const std::string& path) {
  if (const auto known = entries_.find(path); known != entries_.end()) return known->second;
  const std::optional<std::string> text = ReadDisk(path);
  if (text && !utf8::is_valid(*text)) {
    throw Error::Refused(path + " is not UTF-8 text", "save it with the encoding UTF-8");
  }
  return entries_[path] = {text, text};
}

const std::optional<std::string>& Draft::Text(const std::string& path) {
  return Open(path).now;
}

void Draft::Put(const std::string& path, std::optional<std::string> text) {
  PathInside(folder_, path);
  if (text && text->size() > kLargestSource)
    throw Error::Refused(path + " would be larger than 16 MB");
  Open(path).now = std::move(text);
}

void Draft::Expect(const std::string& path, const std::string& version) {
  if (VersionOf(Open(path).before) != version) throw ChangedMeanwhile(path);
}

Unsaved Draft::Changed() const {
  Unsaved texts;
  for (const auto& [path, entry] : entries_) {
    if (entry.now != entry.before) texts[path] = entry.now;
  }
  return texts;
}

std::vector<FileText> Draft::Save() {
  std::vector<FileText> undo;
  std::vector<StagedFile> deliveries;
  for (const auto& [path, entry] : entries_) {
    if (entry.now == entry.before) continue;
    undo.push_back({path, entry.before, VersionOf(entry.now)});
    if (!entry.now) continue;
    const StagedFile& staged_file = deliveries.emplace_back(PathInside(folder_, path));
    WriteFile(staged_file.staged(), entry.now.value_or(""));
    CopyPermissions(staged_file.destination(), staged_file.staged());
    Sync({staged_file.staged()});
  }
  for (const FileText& file : undo) {
    if (ReadDisk(file.path) != file.text) throw ChangedMeanwhile(file.path);
  }
  // A crash in between leaves a file that nothing names yet, rather than a name without its file.
  for (const bool is_new : {true, false}) {
    for (const StagedFile& staged_file : deliveries) {
      if (!StatFile(staged_file.staged()) || (is_new && StatFile(staged_file.destination())))
        continue;
      Replace(staged_file.staged(), staged_file.destination());
    }
  }
  for (const FileText& file : undo) {
    if (!file.version.empty()) continue;
    store::MakeDataFolder(folder_);
    WriteFile(store::DataPath(folder_, fmt::format("trash/{}/{}", UnixMilliseconds(), file.path)),
              file.text.value_or(""));
    RemoveTree(JoinPath(folder_, file.path));
  }
  return undo;
}

}  // namespace weir::editor
