#pragma once

#include <map>
#include <set>
#include <string>

#include "worker/duck/connection.h"
#include "worker/publish/block_file.h"

namespace weir::worker {

// DuckDB leaves the bytes of dropped tables and row groups in its file, for whoever is given the
// file to find: in free blocks, in the free pieces of metadata blocks, and in blocks that segments
// of several columns share. This writes zeros over all three.
//
// DuckDB tells where a segment starts, and not where it ends. So a dropped one is known only if it
// was noted before the checkpoint that dropped it, and it reaches to the start of the next.
class Eraser {
 public:
  // For a publisher's shared file at `path`, which has no such bytes yet.
  Eraser(Connection& connection, const std::string& path);

  // Once the changes are committed. False leaves a sound file, with its dead bytes, that is better
  // written anew: it holds deleted rows or blocks of an unknown use, or is mostly free space.
  bool CloseAndErase();

 private:
  struct NotedBlock {
    uint64_t checksum = 0;  // Tells it from another that DuckDB has written in its place.
    std::set<uint64_t> starts;
  };

  void NoteSegments();
  std::vector<BlockFile::Span> DroppedSegments(uint64_t block,
                                               const std::set<uint64_t>& live) const;

  Connection& connection_;
  std::string path_;
  BlockFile file_;
  std::map<uint64_t, NotedBlock> noted_;
};

}  // namespace weir::worker
