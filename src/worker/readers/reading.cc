#include "worker/readers/reading.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/text.h"

namespace weir {

FileReading::~FileReading() {
  for (const std::string& path : temporary_files_) std::remove(path.c_str());
}

std::string FileReading::NewTemporaryFile() {
  return temporary_files_.emplace_back(connection_.engine().NewScratchPath());
}

// A glob of many files must not bury its warnings under the notes of each.
void FileReading::Note(Message message) {
  constexpr ptrdiff_t kMostOfALevel = 30;
  if (std::ranges::count(notes_, message.level, &Message::level) < kMostOfALevel) {
    notes_.push_back(std::move(message));
  } else {
    ++unshown_notes_;
  }
}

std::vector<Message> FileReading::TakeNotes() {
  if (const size_t unshown = std::exchange(unshown_notes_, 0)) {
    notes_.push_back({"info", Counted(unshown, "more note") + " not shown"});
  }
  return std::exchange(notes_, {});
}

}  // namespace weir
