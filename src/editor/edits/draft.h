#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sources.h"

namespace weir::editor {

struct FileText {
  std::string path;                 // From the project's folder.
  std::optional<std::string> text;  // Nothing for no file.
  std::string version;
};

// Changes with the text; empty for no file.
std::string VersionOf(const std::optional<std::string>& text);

// Changes to the text files of a project, held until they are saved together.
class Draft {
 public:
  explicit Draft(std::string folder) : folder_(std::move(folder)) {}

  // As changed so far. Refuses a file that is not UTF-8.
  const std::optional<std::string>& Text(const std::string& path);
  // Refuses a path that leads out of the project, also by a link.
  void Put(const std::string& path, std::optional<std::string> text);
  // Throws a conflict unless the file on disk has this version.
  void Expect(const std::string& path, const std::string& version);

  Unsaved Changed() const;

  // Throws a conflict, and changes nothing, if a file is no longer as it was read. Each file is
  // replaced in one step, and a removed one goes to weir-data/trash. Returns the files that undo
  // it.
  std::vector<FileText> Save();

  const std::string& folder() const { return folder_; }

 private:
  struct Entry {
    std::optional<std::string> before;
    std::optional<std::string> now;
  };

  Entry& Open(const std::string& path);
  std::optional<std::string> ReadDisk(const std::string& path) const;

  std::string folder_;
  std::map<std::string, Entry> entries_;
};

// Where a path from the folder really is. Refuses one outside it, or in a hidden folder.
std::string PathInside(const std::string& folder, const std::string& path);

}  // namespace weir::editor
