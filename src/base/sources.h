#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "base/diagnostic.h"

namespace weir {

// Texts that stand in for files, by name. A file without one counts as removed.
using Unsaved = std::map<std::string, std::optional<std::string>>;

constexpr size_t kLargestSource = 16U << 20U;

// Keeps the texts of a project alive, and in place, for the locations that point into them.
class Sources {
 public:
  Sources() = default;
  // If `is_enclosed`, only plain paths are read.
  Sources(Unsaved unsaved, bool is_enclosed)
      : unsaved_(std::move(unsaved)), is_enclosed_(is_enclosed) {}

  const SourceFile* Add(std::string name, std::string text);
  bool Has(const std::string& folder, const std::string& name) const;

  // Reads a UTF-8 file. When it cannot, reports why (at `wanted_at`, if it has no line of its own
  // to blame) and returns null.
  const SourceFile* Read(const std::string& folder, const std::string& name,
                         const Location& wanted_at, Problems& problems);

  // The files in a subfolder, at any depth, that `is_wanted` takes by their names. They are sorted,
  // and named from `folder`. Hidden ones are left out.
  std::vector<std::string> List(const std::string& folder, const std::string& subfolder,
                                bool (*is_wanted)(const std::string& name)) const;

  // What was read, and what could not be.
  std::vector<std::string> Names() const;

 private:
  Unsaved unsaved_;
  bool is_enclosed_ = false;
  std::deque<SourceFile> files_;
  std::vector<std::string> unread_;
};

}  // namespace weir
