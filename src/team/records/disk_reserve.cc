#include "team/records/disk_reserve.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

namespace weir::team {

DiskReserve::DiskReserve(const std::string& path) : file_(File::Open(path, O_RDWR | O_CREAT)) {
  constexpr int64_t kLargest = int64_t{16} << 20U;
  constexpr int64_t kSmallestPiece = int64_t{256} << 10U;
  struct statvfs disk {};
  if (fstatvfs(file_.descriptor(), &disk) != 0) return;
  size_ = std::min(kLargest, static_cast<int64_t>(disk.f_blocks * disk.f_frsize / 8));
  piece_ = std::max(size_ / 16, std::min(size_, kSmallestPiece));
}

int64_t DiskReserve::FreeBytes() const {
  struct statvfs disk {};
  if (fstatvfs(file_.descriptor(), &disk) != 0) return INT64_MAX;
  return static_cast<int64_t>((geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize);
}

int64_t DiskReserve::HeldBytes() const {
  struct stat status {};
  return fstat(file_.descriptor(), &status) == 0 ? status.st_size : 0;
}

void DiskReserve::MakeRoom() {
  if (FreeBytes() >= piece_) return;
  const std::lock_guard lock(mutex_);
  if (FreeBytes() < piece_)
    std::ignore = ftruncate(file_.descriptor(), std::max<int64_t>(0, HeldBytes() - piece_));
}

bool DiskReserve::Refill() {
  MakeRoom();
  const std::lock_guard lock(mutex_);
  const int64_t held = HeldBytes();
  if (held >= size_) return true;
  if (FreeBytes() < size_ - held + 2 * piece_) return false;
  if (fallocate(file_.descriptor(), 0, 0, size_) == 0) return true;
  // Some file systems cannot set space aside, and then there is no reserve to miss.
  const bool is_full = errno == ENOSPC || errno == EDQUOT;
  std::ignore = ftruncate(file_.descriptor(), held);
  return !is_full;
}

}  // namespace weir::team
