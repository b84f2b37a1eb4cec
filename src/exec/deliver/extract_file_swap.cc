#include "exec/deliver/extract_file_swap.h"

#include <fcntl.h>

#include <cstdio>
#include <filesystem>

#include "exec/deliver/published_file.h"
#include "store/data_folder.h"

namespace weir::exec {
namespace {

// Whether a program has the file open to write, as DuckDB's lock shows.
bool IsOpenToWrite(const std::string& path) {
  struct flock lock {
    .l_type = F_RDLCK, .l_whence = SEEK_SET
  };
  return fcntl(File::Open(path, O_RDONLY).descriptor(), F_OFD_GETLK, &lock) != 0 ||
         lock.l_type != F_UNLCK;
}

}  // namespace

ExtractFileSwap::ExtractFileSwap(RunServices& services)
    : services_(services),
      kept_(services.store(), services.flow().publication.value().path),
      next_(services.store().Stage(PublishedPath(services.flow()))),
      next_path_(next_.staged()) {
  RemoveTree(next_path_ + ".wal");
  CheckNotWrittenTo(services.flow());
  if (!StatFile(next_.destination())) return;
  old_ = services.store().objects().NewStagingPath();
  copy_ = services.store().objects().NewStagingPath();
  LinkOrCopy(std::filesystem::canonical(next_.destination()), old_);
  services.worker().Start();  // It gets ready while the file is copied.
  // Nobody reads these, and memory that was just freed is the quickest for the copy to fill.
  for (const int64_t generation : kept_.List()) Uncache(kept_.PathOf(generation));
  CopyFile(old_, copy_);
  before_ = ReadOwnManifest(services, copy_);
}

ExtractFileSwap::~ExtractFileSwap() {
  services_.worker().Stop();  // Before its files are removed.
  std::remove((next_path_ + ".wal").c_str());
}

Generation ExtractFileSwap::Next(std::vector<std::string> full, bool accepts_drift) const {
  return {next_path_,      old_,         copy_, before_.value_or(protocol::Manifest()),
          std::move(full), accepts_drift};
}

int64_t ExtractFileSwap::NextNumber() const {
  int64_t highest = before_ ? before_->generation : 0;
  for (const int64_t generation : kept_.List()) highest = std::max(highest, generation);
  return highest + 1;
}

void ExtractFileSwap::Deliver(store::Changes& changes, bool may_discard) {
  CheckNotWrittenTo(services_.flow());
  store::Store& store = services_.store();
  if (before_ && (KeptCount() > 0 || !may_discard)) {
    store::MakeDataFolder(store.project_folder());
    StagedFile keep(kept_.PathOf(before_->generation));
    MakeFolders(FolderOf(keep.staged()));
    IsOpenToWrite(old_) ? CopyFile(old_, keep.staged()) : LinkOrCopy(old_, keep.staged());
    changes.outgoing.push_back(store::OutgoingFile(store, std::move(keep)));
  }
  changes.outgoing.push_back(store::OutgoingFile(store, std::move(next_)));
}

size_t ExtractFileSwap::KeptCount() const {
  return static_cast<size_t>(services_.flow().extract.value().generations);
}

}  // namespace weir::exec
