#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"

namespace weir::worker {

// The blocks of a DuckDB file. Each is a checksum and then its content, in every storage version.
class BlockFile {
 public:
  // Bytes of a block's content, from `begin` up to `end`.
  struct Span {
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  BlockFile(const std::string& path, uint64_t block_size);

  uint64_t content_size() const { return block_size_ - sizeof(uint64_t); }
  // How many the file has room for.
  uint64_t blocks() const;
  uint64_t StoredChecksum(uint64_t block) const;

  // These are for a file that DuckDB has closed. The first is for a block that it will not read.
  void Zero(uint64_t block) const;
  // False, with nothing changed, when the block's checksum is not that of its content.
  bool Zero(uint64_t block, const std::vector<Span>& spans) const;

 private:
  uint64_t StartOf(uint64_t block) const;
  std::string Read(uint64_t block) const;

  std::string path_;
  File file_;
  uint64_t block_size_;
};

}  // namespace weir::worker
