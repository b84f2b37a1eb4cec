#include "worker/publish/eraser.h"

#include <algorithm>
#include <numeric>

#include "worker/duck/attachment.h"
#include "worker/publish/storage_info.h"

namespace weir::worker {
namespace {

bool HasDeletedRows(Connection& connection, const std::string& file) {
  return std::ranges::any_of(TablesOf(connection, file), [&](const std::string& table) {
    const std::vector<uint64_t> sizes = RowGroupSizes(connection, table);
    return std::reduce(sizes.begin(), sizes.end()) != connection.Count(table);
  });
}

std::vector<BlockFile::Span> SpansOfPieces(const std::set<uint64_t>& pieces,
                                           const BlockFile& file) {
  const uint64_t size = file.content_size() / kPiecesOfMetadataBlock / 8 * 8;
  std::vector<BlockFile::Span> spans;
  for (const uint64_t piece : pieces) spans.push_back({piece * size, (piece + 1) * size});
  return spans;
}

}  // namespace

Eraser::Eraser(Connection& connection, const std::string& path)
    : connection_(connection),
      path_(path),
      file_(path, CountBlocks(connection, connection.SharedFile(path)).block_size) {
  NoteSegments();
}

bool Eraser::CloseAndErase() {
  NoteSegments();
  connection_.CloseSharedFile(path_);

  std::optional<Attachment> closed(std::in_place, connection_, path_, "READ_ONLY");
  const BlockCounts counts = CountBlocks(connection_, closed->name());
  constexpr uint64_t kFewBlocks = 64;
  if (counts.free > std::max(counts.used, kFewBlocks)) return false;
  const DataBlocks data = FindDataBlocks(connection_, closed->name());
  const auto metadata = FindMetadataBlocks(connection_, closed->name());
  if (HasDeletedRows(connection_, closed->name())) return false;
  closed.reset();

  std::map<uint64_t, std::vector<BlockFile::Span>> used;  // Each with its dead bytes.
  for (const uint64_t block : data.overflow) used[block] = {};
  for (const auto& [block, starts] : data.segments) used[block] = DroppedSegments(block, starts);
  for (const auto& [block, pieces] : metadata) used[block] = SpansOfPieces(pieces, file_);
  if (used.size() != counts.used) return false;

  for (const auto& [block, dead] : used) {
    if (!dead.empty() && !file_.Zero(block, dead)) return false;
  }
  for (uint64_t block = 0, end = file_.blocks(); block < end; ++block) {
    if (!used.contains(block)) file_.Zero(block);
  }
  return true;
}

void Eraser::NoteSegments() {
  for (auto& [block, starts] :
       FindDataBlocks(connection_, connection_.SharedFile(path_)).segments) {
    // No block is written twice before a checkpoint.
    NotedBlock& noted = noted_[block];
    noted.checksum = file_.StoredChecksum(block);
    noted.starts.merge(starts);
  }
}

std::vector<BlockFile::Span> Eraser::DroppedSegments(uint64_t block,
                                                     const std::set<uint64_t>& live) const {
  const auto noted = noted_.find(block);
  if (noted == noted_.end() || noted->second.checksum != file_.StoredChecksum(block)) return {};
  std::vector<BlockFile::Span> spans;
  for (const uint64_t start : noted->second.starts) {
    if (live.contains(start)) continue;
    const auto next = live.upper_bound(start);
    spans.push_back({start, next == live.end() ? file_.content_size() : *next});
  }
  return spans;
}

}  // namespace weir::worker
