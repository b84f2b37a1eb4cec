#include "worker/readers/file_set.h"

#include <cereal/types/set.hpp>

#include "base/bytes.h"
#include "base/files.h"
#include "base/hash.h"
#include "worker/readers/typed_query.h"

namespace weir::worker {
namespace {

struct FileProfile {
  std::vector<FileTable> tables;
  std::vector<Message> notes;
  WEIR_FIELDS(tables, notes)
};

// Has the tables that an earlier run profiled read their file again, should anyone need that.
void ReopenOnDemand(std::vector<FileTable>& tables, const std::string& name, const FileSet& files,
                    FileReading& reading, const FileReader& read) {
  const auto again = std::make_shared<std::vector<FileTable>>();
  for (size_t i = 0; i < tables.size(); ++i) {
    const auto reopened = [name, options = files.options, &reading, read, again,
                           i]() -> FileTable& {
      if (again->empty()) reading.Divert([&] { *again = read(name, *options, reading); });
      if (i >= again->size()) throw JobError(name + " changed during the run");
      return (*again)[i];
    };
    FileTable& table = tables[i];
    table.locate = [reopened](size_t field, std::string_view value) {
      return reopened().locate(field, value);
    };
    if (table.scan.path != name) table.make_copy = [reopened] { return reopened().scan.path; };
  }
}

// For a plan, a new file is taken to be like one that is known.
FileTable LikelyTable(FileTable like, const std::string& name) {
  const auto size_of = [](const std::string& path) {
    return static_cast<double>(StatFile(path).value_or(FileStatus()).size + 1);
  };
  like.rows =
      static_cast<uint64_t>(static_cast<double>(like.rows) * size_of(name) / size_of(like.path));
  like.name = like.path = name;
  return like;
}

}  // namespace

std::vector<FileTable> AsTables(std::optional<FileTable> table) {
  std::vector<FileTable> tables;
  if (table) tables.push_back(std::move(*table));
  return tables;
}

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
      ReopenOnDemand(profile.tables, name, files, reading, read);
    } else if (cache != nullptr && cache->reuse().only_plans && !files.tables.empty()) {
      profile.tables = {LikelyTable(files.tables.back(), name)};
    } else {
      profile.notes = reading.Divert([&] { profile.tables = read(name, *files.options, reading); });
      if (cache != nullptr) cache->KeepNote(key, ToBytes(profile));
    }
    for (Message& note : profile.notes) {
      files.last_note = note.text;
      reading.Note(std::move(note));
    }
    for (FileTable& table : profile.tables) {
      table.path = name;
      table.version = key + table.sheet;
      files.tables.push_back(std::move(table));
    }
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
