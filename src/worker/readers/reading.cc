#include "worker/readers/reading.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/files.h"
#include "base/text.h"

namespace weir::worker {

bool ReadOptions::IsComment(const FileRow& row) const {
  return comment && !comment->empty() && row.At(0).starts_with(*comment) &&
         !row.cells[0].IsQuoted();
}

std::string ReadOptions::ShortName(const std::string& path) const {
  const auto folder =
      std::ranges::find_if(folders, [&](const std::string& it) { return path.starts_with(it); });
  return folder != folders.end() ? path.substr(folder->size()) : NameOf(path);
}

bool ReadOptions::IsNullValue(std::string_view text) const {
  return !null_values.empty() && Contains(null_values, text);
}

std::string ReadOptions::PinnedType(std::string_view column) const {
  const auto pinned =
      std::ranges::find_if(schema, [&](const Column& it) { return SameWord(it.name, column); });
  return pinned == schema.end() ? "" : pinned->type;
}

JobError BrokenQuote(const RowSource& source, const FileRow& row) {
  return JobError(source.Where(row.line) + ": a quoted field is not closed where it ends",
                  "double a quote inside a field; if quotes are plain text here, set quote to ''");
}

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

std::vector<Message> FileReading::Divert(const std::function<void()>& step) {
  std::vector<Message> earlier = std::exchange(notes_, {});
  const size_t unshown = std::exchange(unshown_notes_, 0);
  const auto restore = [&] {
    std::vector<Message> diverted = TakeNotes();
    notes_ = std::move(earlier);
    unshown_notes_ = unshown;
    return diverted;
  };
  try {
    step();
  } catch (...) {
    for (Message& note : restore()) Note(std::move(note));
    throw;
  }
  return restore();
}

std::vector<Message> FileReading::TakeNotes() {
  if (const size_t unshown = std::exchange(unshown_notes_, 0)) {
    notes_.push_back({MessageLevel::kInfo, Counted(unshown, "more note") + " not shown"});
  }
  return std::exchange(notes_, {});
}

}  // namespace weir::worker
