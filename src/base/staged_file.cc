#include "base/staged_file.h"

#include <utility>

#include "base/diagnostic.h"
#include "base/files.h"

namespace weir {

StagedFile::StagedFile(std::string destination, const std::string& owner)
    : destination_(std::move(destination)),
      staged_(FolderOf(destination_) + "/.weir-staged-" + (owner.empty() ? "" : owner + "-") +
              NameOf(destination_)) {
  RemoveTree(staged_);
}

StagedFile::StagedFile(StagedFile&& other) noexcept
    : destination_(std::move(other.destination_)),
      staged_(std::move(other.staged_)),
      is_owned_(std::exchange(other.is_owned_, false)) {}

StagedFile& StagedFile::operator=(StagedFile&& other) noexcept {
  std::swap(destination_, other.destination_);
  std::swap(staged_, other.staged_);
  std::swap(is_owned_, other.is_owned_);
  return *this;
}

StagedFile::~StagedFile() {
  try {
    if (is_owned_) RemoveTree(staged_);
  } catch (const Error&) {
    // The next delivery to this destination tries again.
  }
}

}  // namespace weir
