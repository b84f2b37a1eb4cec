#include "worker/readers/file_set.h"

#include <cereal/types/set.hpp>

#include "base/bytes.h"
#include "base/files.h"
#include "base/hash.h"
#include "worker/readers/typed_query.h"

namespace weir::worker {
namespace {

struct FileProfile {
  std::optional<FileTable> table;
  std::vector<Message> notes;
  WEIR_FIELDS(table, notes)
};

// Has a table that an earlier run profiled read its file again, should anyone need that.
void ReopenOnDemand(FileTable& table, const FileSet& files, FileReading& reading,
                    const FileReader& read) {
  const auto reopened = [name = table.name, options = files.options, &reading, read,
                         again = std::make_shared<std::optional<FileTable>>()]() -> FileTable& {
    if (!*again) reading.Divert([&] { *again = read(name, *options, reading); });
    if (!*again) throw JobError(name + " changed during the run");
    return **again;
  };
  table.locate = [reopened](size_t field, std::string_view value) {
    return reopened().locate(field, value);
  };
  if (table.scan.path != table.name) table.make_copy = [reopened] { return reopened().scan.path; };
}

// For a plan, a new file is taken to be like one that is known.
FileTable LikelyTable(FileTable like, const std::string& name) {
  const auto size_of = [](const std::string& path) {
    return static_cast<double>(StatFile(path).value_or(FileStatus()).size + 1);
  };
  like.rows =
      static_cast<uint64_t>(static_cast<double>(like.rows) * size_of(name) / size_of(like.name));
  like.name = name;
  return like;
}

}  // namespace

FileSet ReadEachFile(const ReadOptions& options, FileReading& reading, const FileReader& read) {
  FileSet files{std::make_shared<ReadOptions>(options)};
  PartCache* cache = reading.cache();
  for (const std::string& name : options.files) {
    const std::string key =
        cache == nullptr ? ""
                         : cache->KeyOf({"profile", options.as_written, cache->VersionOf(name)});
    FileProfile profile;
    if (const protocol::KeptPart* known = cache == nullptr ? nullptr : cache->Find(key)) {
      profile = FromBytes<FileProfile>(known->note);
      if (profile.table) ReopenOnDemand(*profile.table, files, reading, read);
    } else if (cache != nullptr && cache->reuse().only_plans && !files.tables.empty()) {
      profile.table = LikelyTable(files.tables.back(), name);
    } else {
      profile.notes = reading.Divert([&] { profile.table = read(name, *files.options, reading); });
      if (cache != nullptr) cache->KeepNote(key, ToBytes(profile));
    }
    for (Message& note : profile.notes) {
      files.last_note = note.text;
      reading.Note(std::move(note));
    }
    if (profile.table) files.tables.emplace_back(std::move(*profile.table)).version = key;
  }
  return files;
}

std::string QueryOfFiles(FileSet files, FileReading& reading) {
  TypedQuery query = WriteTypedQuery(files.tables, *files.options, reading);
  for (Message& note : query.notes) reading.Note(std::move(note));
  if (reading.cache() == nullptr) return query.Sql(files.tables);

  NamedInput input{.columns = query.columns, .is_text = true};
  for (size_t i = 0; i < files.tables.size(); ++i) {
    const FileTable& table = files.tables[i];
    const std::string conversion =
        query.files[i].select_list + query.files[i].filter + table.scan.arguments;
    input.slices.push_back({table.name, Digest(table.version + conversion), table.rows});
  }
  input.rows = [files = std::move(files), query = std::move(query)](
                   std::span<const size_t> slices) { return query.Sql(files.tables, slices); };
  return reading.inputs().Add(std::move(input));
}

}  // namespace weir::worker
