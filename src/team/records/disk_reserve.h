#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "base/files.h"

namespace weir::team {

// A file that holds some of a disk's space back. When the disk fills it shrinks, a piece at a time,
// so that small records can still be written: a sign-in, a deletion, the end of a run.
class DiskReserve {
 public:
  explicit DiskReserve(const std::string& path);

  // Gives a piece up if the disk has less than that free.
  void MakeRoom();
  // Takes its space back if the disk can spare it. False while it cannot.
  bool Refill();

 private:
  int64_t FreeBytes() const;
  int64_t HeldBytes() const;

  File file_;
  int64_t size_ = 0;  // When it is whole.
  int64_t piece_ = 0;
  std::mutex mutex_;
};

}  // namespace weir::team
