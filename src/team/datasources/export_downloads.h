#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "team/datasources/authorized_query.h"

// Files that a worker writes for a user to download.

namespace weir::team {

struct ExportedFile {
  enum class Format { kCsv, kExactCsv, kXlsx };
  enum class Status { kWaiting, kRunning, kOk, kFailed };

  std::string id;
  std::string owner;
  std::string name;
  Format format = Format::kCsv;
  Status status = Status::kWaiting;
  int64_t changed = 0;
  uint64_t rows = 0;
  std::string error;
  std::vector<std::string> notes;
  std::vector<std::string> sources;  // The items that it is read from.
  std::shared_ptr<const std::string> folder;

  std::string path() const {
    return *folder + (format == Format::kXlsx ? "/rows.xlsx" : "/rows.csv");
  }
  bool HasEnded() const { return status == Status::kOk || status == Status::kFailed; }
};

std::string_view NameOf(ExportedFile::Status status);

class ExportedFiles {
 public:
  // Makes room by forgetting the owner's oldest. Throws kBusy when none has ended.
  void Add(const ExportedFile& file);
  // Unless it was discarded.
  void Update(const ExportedFile& file);
  ExportedFile Get(const std::string& id, const std::string& owner);
  void Remove(const std::string& id);
  void ForgetOld(int64_t now);

 private:
  std::mutex mutex_;
  std::vector<ExportedFile> files_;  // Oldest first.
};

// `name` is without an extension. It has a folder, and is not started yet. Refuses an unknown
// format.
ExportedFile NewExport(const Caller& caller, const std::string& name,
                       const std::string& format_name);
// `read` is called once the export has its slot, and so checks the rights again.
using QueryMaker =
    std::function<std::unique_ptr<AuthorizedQuery>(const Caller&, const std::string& folder)>;
void StartExport(const Caller& caller, const ExportedFile& file, QueryMaker read);
// The user's own, while they may still read its sources.
ExportedFile GetExport(const Caller& caller, const std::string& id);
void DiscardExport(const Caller& caller, const std::string& id);

}  // namespace weir::team
