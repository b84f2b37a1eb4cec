#include "team/datasources/downloads.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir {
namespace {

void Write(const Caller& caller, const ReadingMaker& read, ExportedFile& file) {
  constexpr uint64_t kSheetRows = 1'048'575;  // Below its header.
  const bool is_sheet = file.format == "xlsx";
  const auto most = static_cast<uint64_t>(caller.team.settings.export_rows);
  const uint64_t cap = is_sheet ? std::min(kSheetRows, most) : most;
  file.status = "running";
  caller.team.exports->Update(file);
  const std::unique_ptr<Reading> reading = read(caller, *file.folder);
  std::ranges::copy(reading->Sources(), std::back_inserter(file.sources));
  file.rows = reading
                  ->Write({.kind = Task::Kind::kExport,
                           .path = file.path(),
                           .options = is_sheet ? "" : "FORMAT CSV, HEADER",
                           .for_spreadsheet = file.format == "csv"},
                          cap + 1)
                  .rows;
  file.notes = reading->notes();
  if (file.rows > cap) {
    throw Error::Failed(
        fmt::format("the result has more than the {} that an export may have", Counted(cap, "row")),
        "filter it, or write it to a datasource");
  }
}

}  // namespace

void Exports::Add(const ExportedFile& file) {
  constexpr ptrdiff_t kMostEach = 10;
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(files_, file.owner, &ExportedFile::owner) >= kMostEach) {
    const auto oldest = std::ranges::find_if(files_, [&](const ExportedFile& other) {
      return other.owner == file.owner && other.HasEnded();
    });
    if (oldest == files_.end()) throw Error::Coded(kBusy, "you have 10 exports under way already");
    files_.erase(oldest);
  }
  files_.push_back(file);
}

void Exports::Update(const ExportedFile& file) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(files_, file.id, &ExportedFile::id);
  if (known != files_.end()) *known = file;
}

ExportedFile Exports::Get(const std::string& id, const std::string& owner) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(files_, id, &ExportedFile::id);
  if (known == files_.end() || known->owner != owner)
    throw Error::NotFound("you have no such export", "one is kept for an hour");
  return *known;
}

void Exports::Remove(const std::string& id) {
  const std::lock_guard lock(mutex_);
  std::erase_if(files_, [&](const ExportedFile& file) { return file.id == id; });
}

void Exports::ForgetOld(int64_t now) {
  constexpr int64_t kKept = 3'600'000;
  const std::lock_guard lock(mutex_);
  std::erase_if(files_, [&](const ExportedFile& file) {
    return file.HasEnded() && now - file.changed > kKept;
  });
}

ExportedFile NewExport(const Caller& caller, const std::string& name, const std::string& format) {
  if (format != "csv" && format != "exact_csv" && format != "xlsx")
    throw Error::Refused("an export's format is csv, exact_csv or xlsx");
  return {.id = NewId(),
          .owner = caller.user.id,
          .name = name + (format == "xlsx" ? ".xlsx" : ".csv"),
          .format = format,
          .folder = NewWorkFolder(caller.team)};
}

void StartExport(const Caller& caller, const ExportedFile& file, ReadingMaker read) {
  caller.team.exports->Add(file);
  caller.team.background.Start(file.id, [caller, file = file, read = std::move(read)]() mutable {
    try {
      InTurn(caller.team.runs, caller, [&] { Write(caller, read, file); });
      file.status = "ok";
    } catch (const std::exception& error) {
      file.status = "failed";
      file.error = Told(error);
      file.folder.reset();
    }
    file.changed = caller.team.now();
    caller.team.exports->Update(file);
  });
}

ExportedFile GetExport(const Caller& caller, const std::string& id) {
  ExportedFile file = caller.team.exports->Get(id, caller.user.id);
  if (!AuthorizedSession(caller).MayReadAll(file.sources))
    throw Error::NotFound("you may no longer read all that this export was made from");
  return file;
}

void DiscardExport(const Caller& caller, const std::string& id) {
  caller.team.stoppers.Stop(caller.team.exports->Get(id, caller.user.id).id);
  caller.team.exports->Remove(id);
}

}  // namespace weir
