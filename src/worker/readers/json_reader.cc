#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cereal/types/map.hpp>

#include "base/bytes.h"
#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/readers/file_set.h"
#include "worker/readers/json_rewrite.h"
#include "worker/readers/text_file.h"

namespace weir::worker {
namespace {

// One record may be the whole file, and DuckDB sets memory aside for the largest that it allows.
std::string ObjectLimit(uint64_t file_size) {
  constexpr uint64_t kUsual = 16U << 20U;
  constexpr uint64_t kLargest = 256U << 20U;
  return fmt::format("maximum_object_size = {}", std::clamp(file_size + 1, kUsual, kLargest));
}

void ForEachRecord(Connection& connection, const std::string& path,
                   const std::function<void(std::string_view)>& on_record) {
  connection.Stream(fmt::format("SELECT json::VARCHAR FROM read_json_objects({}, format = 'auto', "
                                "hive_partitioning = false, {})",
                                lang::QuoteText(EscapeGlob(path)),
                                ObjectLimit(StatFile(path).value_or(FileStatus()).size)),
                    [&](const std::vector<Row>& rows) {
                      for (const Row& row : rows) on_record(row[0].value_or("null"));
                    });
}

// DuckDB takes no byte-order mark.
std::string Utf8Path(const std::string& name, const ReadOptions& options, FileReading& reading) {
  std::array<char, 3> start{};
  const std::string_view head(start.data(), ByteStream(name).Read(start));
  if (options.encoding.empty() && head != "\uFEFF") return name;
  return CopyAsUtf8(name, options.encoding.empty() ? "utf-8" : options.encoding, reading);
}

std::string LocateRecord(const FileTable& table, size_t field, std::string_view value,
                         const ReadOptions& options, Connection& connection) {
  JsonShape shape;
  uint64_t record = 0;
  bool is_found = false;
  ForEachRecord(connection, table.scan.path, [&](std::string_view json) {
    if (is_found) return;
    ++record;
    AddJson(json, shape, options, [&](size_t key, std::string_view text, bool /*is_string*/) {
      is_found |= key == field && Trim(text) == value;
    });
  });
  return is_found ? fmt::format("{}, record {}", table.name, record) : table.name;
}

// The records of one file. Its table has a field for each of their keys.
struct JsonRecords {
  JsonShape shape;
  uint64_t bytes = 0;
  WEIR_FIELDS(shape, bytes)
};

std::optional<FileTable> ProfileJson(const std::string& name, const ReadOptions& options,
                                     FileReading& reading) {
  FileTable table(name, {}, options);
  table.scan = {"read_json", Utf8Path(name, options, reading)};
  JsonRecords records{.bytes = StatFile(table.scan.path).value_or(FileStatus()).size};
  std::vector<bool> is_pinned;
  const FieldVisitor visit = [&](size_t key, std::string_view text, bool is_string) {
    if (key == table.fields.size()) {
      table.AddField(records.shape.keys[key], options);
      is_pinned.push_back(!options.PinnedType(table.fields[key].name).empty());
    }
    // A string may be a date. It is never a number or a boolean, unless the schema says so.
    using Mark = FileCell::Mark;
    const Mark mark = !is_string ? Mark::kNumber : is_pinned[key] ? Mark::kNone : Mark::kText;
    if (is_string || (!text.empty() && is_pinned[key])) table.fields[key].Add(text, mark, options);
  };
  try {
    ForEachRecord(reading.connection(), table.scan.path, [&](std::string_view record) {
      ++table.rows;
      const std::string problem = AddJson(record, records.shape, options, visit);
      if (!problem.empty())
        throw JobError(fmt::format("{}, record {}: {}", name, table.rows, problem));
    });
  } catch (const JobError& error) {
    // Throws if the bytes are the cause.
    if (table.scan.path == name) CopyAsUtf8(name, "utf-8", reading);
    const std::string message = ReplaceAll(error.what(), table.scan.path, name);
    throw JobError(message.substr(0, message.find("\nTry")), error.failure().hint);
  }
  if (table.rows == 0 && options.files.size() > 1) reading.Warn(name + " is empty");
  if (table.rows == 0) return std::nullopt;
  FileTable place(name, {}, options);
  place.scan = table.scan;
  table.locate = [place, &options, &reading](size_t field, std::string_view value) {
    return LocateRecord(place, field, value, options, reading.connection());
  };
  table.records = ToBytes(records);
  return table;
}

std::string RewriteFile(const std::string& path, const JsonShape& records,
                        const ReadOptions& options, FileReading& reading) {
  constexpr size_t kBlock = 1U << 20U;
  const bool quotes_fractions = records.NeedsQuotedNumbers();
  std::string copy = reading.NewTemporaryFile();
  const File output = File::Open(copy, O_WRONLY | O_CREAT);
  std::string lines;
  ForEachRecord(reading.connection(), path, [&](std::string_view record) {
    lines += RewriteJson(record, records, options, quotes_fractions) + "\n";
    if (lines.size() > kBlock) output.Write(std::exchange(lines, {}));
  });
  output.Write(lines);
  return copy;
}

// What a rewritten file depends on, besides the types.
std::string RewritingRules(const JsonShape& shape) {
  std::string rules = fmt::format("{:d}{:d}(", shape.DropsNoValues(), shape.NeedsQuotedNumbers());
  for (const JsonShape& member : shape.members) rules += RewritingRules(member);
  for (const JsonShape& element : shape.element) rules += RewritingRules(element);
  return rules + ")";
}

class JsonReader {
 public:
  JsonReader(const ReadOptions& options, FileReading& reading)
      : options_(options), reading_(reading) {}

  std::string Read() {
    FileSet files =
        ReadEachFile(options_, reading_,
                     [](const std::string& name, const ReadOptions& options, FileReading& reading) {
                       return AsTables(ProfileJson(name, options, reading));
                     });
    std::vector<JsonRecords> own;
    for (const FileTable& table : files.tables)
      records_.Add(own.emplace_back(FromBytes<JsonRecords>(table.records)).shape);
    if (records_.has_array || records_.HasScalar()) {
      throw JobError(options_.files[0] + ": each record must be an object",
                     "use read_json in a SQL node for other shapes");
    }
    if (records_.keys.empty())
      throw JobError(options_.files[0] + " is empty: it has no record with a key");
    if (records_.keys.size() > kMostJsonKeys + 1)
      throw JobError("the records of these files have more than 10,000 different keys");
    std::vector<std::string> own_types;
    for (size_t key = 0; key < records_.keys.size(); ++key) own_types.push_back(OwnType(key));
    const bool rewrites = NeedsQuotedFractions() || records_.NeedsRewriting();
    const auto united = std::make_shared<const JsonShape>(records_);
    for (size_t file = 0; file < own.size(); ++file) {
      if (rewrites) RewriteOnDemand(files.tables[file], united, files.options);
      // Quotes make a record longer.
      own[file].bytes *= rewrites ? 2 : 1;
      Describe(files.tables[file], own[file], own_types);
    }
    return QueryOfFiles(std::move(files), reading_);
  }

 private:
  bool IsPinned(size_t key) const { return !options_.PinnedType(Trim(records_.keys[key])).empty(); }

  // Empty for strings and pinned columns, which are read as text and typed like those of a CSV
  // file.
  std::string OwnType(size_t key) {
    JsonShape& shape = records_.members[key];
    shape.has_string |= IsPinned(key) || options_.all_varchar;
    std::string type = shape.Type();
    if (IsPinned(key) || options_.all_varchar) return {};
    if (type == "VARCHAR" && !shape.has_number && !shape.has_boolean) return {};
    if (type == "VARCHAR" && (shape.has_string || shape.has_boolean)) {
      reading_.Warn(fmt::format("column '{}' is text, since it mixes strings, numbers or booleans",
                                records_.keys[key]));
    }
    if (shape.DropsNoValues()) {
      reading_.Inform(
          fmt::format("column '{}': strings such as '{}' are read as NULL; to keep them, "
                      "set its type in schema to VARCHAR",
                      records_.keys[key], shape.no_value));
    }
    return type;
  }

  // DuckDB parses every fraction to a DOUBLE first, but casts a string exactly.
  bool NeedsQuotedFractions() const {
    if (!records_.NeedsQuotedNumbers()) return false;
    if (!records_.HasFractionInJson()) return true;
    throw JobError(options_.files[0] +
                       ": a number has more digits than a DOUBLE holds, and values of "
                       "mixed kinds keep it from being read exactly",
                   "write such numbers as strings");
  }

  void RewriteOnDemand(FileTable& table, const std::shared_ptr<const JsonShape>& united,
                       const std::shared_ptr<const ReadOptions>& options) {
    if (!table.version.empty()) table.version += RewritingRules(*united);
    table.make_copy = [path = table.scan.path, earlier = table.make_copy, united, options,
                       &reading = reading_, copy = std::make_shared<std::string>()] {
      if (copy->empty())
        *copy = RewriteFile(earlier ? earlier() : path, *united, *options, reading);
      return *copy;
    };
  }

  void Describe(FileTable& table, const JsonRecords& own,
                const std::vector<std::string>& own_types) const {
    std::vector<size_t> keys;
    for (const std::string& key : own.shape.keys) keys.push_back(records_.positions.at(KeyOf(key)));
    if (keys.empty()) {  // Its records are empty, and still rows.
      keys.push_back(0);
      table.AddField(records_.keys[0], options_);
    }
    std::vector<std::string> types;
    std::vector<std::string> aliases;
    for (size_t field = 0; field < keys.size(); ++field) {
      table.fields[field].name = Trim(records_.keys[keys[field]]);
      const std::string& type = table.fields[field].own_type = own_types[keys[field]];
      types.push_back(lang::QuoteText(records_.keys[keys[field]]) + ": " +
                      lang::QuoteText(type.empty() ? "VARCHAR" : type));
      aliases.push_back(fmt::format("c{}", field));
    }
    table.scan.arguments = fmt::format("columns = {{{}}}, records = true, format = 'auto', {}",
                                       Join(types, ", "), ObjectLimit(own.bytes));
    table.scan.alias = " t(" + Join(aliases, ", ") + ")";
  }

  const ReadOptions& options_;
  FileReading& reading_;
  JsonShape records_;
};

}  // namespace

std::string ReadJson(const ReadOptions& options, FileReading& reading) {
  return JsonReader(options, reading).Read();
}

}  // namespace weir::worker
