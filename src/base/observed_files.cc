#include "base/observed_files.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"

namespace weir {
namespace {

thread_local FileObserver* current_observer = nullptr;

// A folder's own times change with its files, which are observed where they matter.
std::string AnswerOfStatus(const std::optional<FileStatus>& status) {
  return !status ? "" : status->is_folder ? "folder" : status->identity;
}

std::string AnswerOfListing(std::vector<std::string> names) {
  std::ranges::sort(names);
  return Digest(Join(names, "/"));
}

}  // namespace

bool Observation::StillHolds() const {
  return answer == (kind == Kind::kStatus ? AnswerOfStatus(StatFile(path))
                                          : AnswerOfListing(ListFolder(path)));
}

FileObserver::FileObserver() : started_(UnixMilliseconds()) {
  current_observer = this;
}

FileObserver::~FileObserver() {
  GiveUp();
}

FileObserver* FileObserver::Current() {
  return current_observer;
}

void FileObserver::GiveUp() {
  current_observer = nullptr;
}

void FileObserver::NoteStatus(const std::string& path, const std::optional<FileStatus>& status) {
  constexpr int64_t kTick = 20;
  constexpr int64_t kTickOfWholeSeconds = 2000;
  observations_.push_back({Observation::Kind::kStatus, path, AnswerOfStatus(status)});
  if (!status || status->is_folder) return;
  const int64_t tick = status->modified % 1000 == 0 ? kTickOfWholeSeconds : kTick;
  if (status->modified > started_ - tick) too_new_.push_back(path);
}

void FileObserver::NoteListing(const std::string& path, std::vector<std::string> names) {
  observations_.push_back({Observation::Kind::kListing, path, AnswerOfListing(std::move(names))});
}

std::optional<std::vector<Observation>> FileObserver::Finish(
    bool (*is_left_out)(const std::string& path)) {
  if (std::exchange(current_observer, nullptr) != this ||
      !std::ranges::all_of(too_new_, is_left_out))
    return std::nullopt;
  std::erase_if(observations_, [&](const Observation& it) { return is_left_out(it.path); });
  const auto fields = [](const Observation& it) { return std::tie(it.path, it.kind, it.answer); };
  std::ranges::sort(observations_, {}, fields);
  const auto repeated = std::ranges::unique(observations_, {}, fields);
  observations_.erase(repeated.begin(), repeated.end());
  return std::move(observations_);
}

const char* ReadEnvironment(const char* name) {
  FileObserver::GiveUp();
  return std::getenv(name);
}

}  // namespace weir
