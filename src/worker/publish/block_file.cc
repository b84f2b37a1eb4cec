#include "worker/publish/block_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

namespace weir::worker {
namespace {

constexpr uint64_t kHeadersSize = uint64_t{3} * 4096;

uint64_t WordAt(const std::string& bytes, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

// As the format defines it, of the words that follow the first.
uint64_t ChecksumOf(const std::string& block) {
  uint64_t checksum = 5381;
  for (size_t offset = sizeof checksum; offset < block.size(); offset += sizeof checksum)
    checksum ^= WordAt(block, offset) * 0xbf58476d1ce4e5b9;
  return checksum;
}

}  // namespace

BlockFile::BlockFile(const std::string& path, uint64_t block_size)
    : path_(path), file_(File::Open(path, O_RDWR)), block_size_(block_size) {}

uint64_t BlockFile::blocks() const {
  return (StatFile(path_).value().size - kHeadersSize) / block_size_;
}

uint64_t BlockFile::StoredChecksum(uint64_t block) const {
  return WordAt(file_.ReadAt(StartOf(block), sizeof(uint64_t)), 0);
}

void BlockFile::Zero(uint64_t block) const {
  if (Read(block).find_first_not_of('\0') != std::string::npos)
    file_.WriteAt(StartOf(block), std::string(block_size_, '\0'));
}

bool BlockFile::Zero(uint64_t block, const std::vector<Span>& spans) const {
  std::string bytes = Read(block);
  if (WordAt(bytes, 0) != ChecksumOf(bytes)) return false;
  for (const auto& [begin, end] : spans)
    bytes.replace(sizeof(uint64_t) + begin, end - begin, end - begin, '\0');
  const uint64_t checksum = ChecksumOf(bytes);
  std::memcpy(bytes.data(), &checksum, sizeof checksum);
  file_.WriteAt(StartOf(block), bytes);
  return true;
}

uint64_t BlockFile::StartOf(uint64_t block) const {
  return kHeadersSize + (block * block_size_);
}

std::string BlockFile::Read(uint64_t block) const {
  return file_.ReadAt(StartOf(block), block_size_);
}

}  // namespace weir::worker
