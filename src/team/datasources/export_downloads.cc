#include "team/datasources/export_downloads.h"

#include <fmt/core.h>

#include "base/enum_names.h"
#include "base/text.h"
#include "team/error_text.h"
#include "team/records/temporary_folder.h"
#include "team/runs/queue_slot.h"

namespace weir::team {
namespace {

constexpr std::array<std::string_view, 4> kExportStatusNames = {"waiting", "running", "ok",
                                                                "failed"};

constexpr std::array<std::string_view, 3> kExportFormatNames = {"csv", "exact_csv", "xlsx"};

void Write(const Caller& caller, const QueryMaker& read, ExportedFile& file) {
  constexpr uint64_t kSheetRows = 1'048'575;  // Below its header.
  const bool is_sheet = file.format == ExportedFile::Format::kXlsx;
  const auto most = static_cast<uint64_t>(caller.team.settings.export_rows);
  const uint64_t cap = is_sheet ? std::min(kSheetRows, most) : most;
  file.status = ExportedFile::Status::kRunning;
  caller.team.exports->Update(file);
  const std::unique_ptr<AuthorizedQuery> query = read(caller, *file.folder);
  std::ranges::copy(query->Sources(), std::back_inserter(file.sources));
  file.rows = query
                  ->Write({.kind = protocol::Task::Kind::kExport,
                           .path = file.path(),
                           .options = is_sheet ? "" : "FORMAT CSV, HEADER",
                           .for_spreadsheet = file.format == ExportedFile::Format::kCsv},
                          cap + 1)
                  .rows;
  file.notes = query->notes();
  if (file.rows > cap) {
    throw Error::Failed(
        fmt::format("the result has more than the {} that an export may have", Counted(cap, "row")),
        "filter it, or write it to a datasource");
  }
}

}  // namespace

std::string_view NameOf(ExportedFile::Status status) {
  return NameIn(kExportStatusNames, status);
}

void ExportedFiles::Add(const ExportedFile& file) {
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

void ExportedFiles::Update(const ExportedFile& file) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(files_, file.id, &ExportedFile::id);
  if (known != files_.end()) *known = file;
}

ExportedFile ExportedFiles::Get(const std::string& id, const std::string& owner) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(files_, id, &ExportedFile::id);
  if (known == files_.end() || known->owner != owner)
    throw Error::NotFound("you have no such export", "one is kept for an hour");
  return *known;
}

void ExportedFiles::Remove(const std::string& id) {
  const std::lock_guard lock(mutex_);
  std::erase_if(files_, [&](const ExportedFile& file) { return file.id == id; });
}

void ExportedFiles::ForgetOld(int64_t now) {
  constexpr int64_t kKept = 3'600'000;
  const std::lock_guard lock(mutex_);
  std::erase_if(files_, [&](const ExportedFile& file) {
    return file.HasEnded() && now - file.changed > kKept;
  });
}

ExportedFile NewExport(const Caller& caller, const std::string& name,
                       const std::string& format_name) {
  const auto format = FindNamed<ExportedFile::Format>(kExportFormatNames, format_name);
  if (!format) throw Error::Refused("an export's format is csv, exact_csv or xlsx");
  return {.id = NewId(),
          .owner = caller.user.id,
          .name = name + (format == ExportedFile::Format::kXlsx ? ".xlsx" : ".csv"),
          .format = *format,
          .folder = NewWorkFolder(caller.team.data_folder)};
}

void StartExport(const Caller& caller, const ExportedFile& file, QueryMaker read) {
  caller.team.exports->Add(file);
  caller.team.background.Start(file.id, [caller, file = file, read = std::move(read)]() mutable {
    try {
      WithQueueSlot(caller.team.runs, caller, [&] { Write(caller, read, file); });
      file.status = ExportedFile::Status::kOk;
    } catch (const std::exception& error) {
      file.status = ExportedFile::Status::kFailed;
      file.error = ErrorInOneLine(error);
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
  caller.team.stoppable_work.Stop(caller.team.exports->Get(id, caller.user.id).id);
  caller.team.exports->Remove(id);
}

}  // namespace weir::team
