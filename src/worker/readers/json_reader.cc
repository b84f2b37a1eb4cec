#include <fcntl.h>
#include <fmt/core.h>

#include <array>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/readers/json_shape.h"
#include "worker/readers/table_profile.h"
#include "worker/readers/text_file.h"

namespace weir {
namespace {

constexpr const char* kSharedOptions = "hive_partitioning = false, maximum_object_size = ";

class JsonReader {
 public:
  JsonReader(const ReadOptions& options, FileReading& reading)
      : options_(options),
        reading_(reading),
        table_(
            options, [this](const Tally& tally) { return Locate(tally.place); }, reading) {}

  std::string Read() {
    for (size_t file = 0; file < options_.files.size(); ++file) Profile(file);
    if (records_.has_array || records_.has_string || records_.has_number || records_.has_boolean) {
      throw JobError(options_.files[0] + ": each record must be an object",
                     "use read_json in a SQL node for other shapes");
    }
    if (records_.keys.empty())
      throw JobError(options_.files[0] + " is empty: it has no record with a key");
    if (records_.NeedsQuotedNumbers()) QuoteNumbers();
    AddColumns();

    std::vector<std::string> types;
    std::vector<std::string> aliases;
    for (size_t i = 0; i < records_.keys.size(); ++i) {
      types.push_back(QuoteText(records_.keys[i]) + ": " + QuoteText(ReadType(i)));
      aliases.push_back(fmt::format("c{}", i));
    }
    std::vector<std::string> paths;
    for (const std::string& path : paths_) paths.push_back(QuoteText(EscapeGlob(path)));
    return table_.Query(
        fmt::format("read_json([{}], columns = {{{}}}, records = true, format = 'auto', {}) t({})",
                    Join(paths, ", "), Join(types, ", "), Limits(), Join(aliases, ", ")),
        {.mark = '.'});
  }

 private:
  std::string Locate(const Place& place) const {
    return fmt::format("{}, record {}", options_.files[place.file], place.row + 1);
  }

  // One record may be the whole file, and DuckDB sets memory aside for the largest that it allows.
  std::string Limits() const {
    constexpr uint64_t kUsual = 16U << 20U;
    constexpr uint64_t kLargest = 256U << 20U;
    return kSharedOptions + std::to_string(std::clamp(largest_file_ + 1, kUsual, kLargest));
  }

  void ForEachRecord(const std::string& path,
                     const std::function<void(std::string_view)>& on_record) {
    reading_.connection().Stream(
        fmt::format("SELECT json::VARCHAR FROM read_json_objects({}, format = 'auto', {})",
                    QuoteText(EscapeGlob(path)), Limits()),
        [&](const std::vector<Row>& rows) {
          for (const Row& row : rows) on_record(row[0].value_or("null"));
        });
  }

  // DuckDB takes no byte-order mark.
  std::string Utf8Path(const std::string& name) {
    std::array<char, 3> start{};
    const std::string_view head(start.data(), ByteStream(name).Read(start));
    if (options_.encoding.empty() && head != "\uFEFF") return name;
    return CopyAsUtf8(name, options_.encoding.empty() ? "utf-8" : options_.encoding, reading_);
  }

  void Profile(size_t file) {
    const std::string& name = options_.files[file];
    const std::string& path = paths_.emplace_back(Utf8Path(name));
    largest_file_ = std::max(largest_file_, StatFile(path).value_or(FileStatus()).size);
    Place place{file, 0};
    const FieldVisitor visit = [&](size_t key, std::string_view text, bool is_string) {
      AddColumns();
      // A string may be a date. It is never a number or a boolean, unless the schema says so.
      const bool stays_text = is_string && !IsPinned(key) && !ReadDate(text);
      table_.AddCell({text, stays_text ? FileCell::Mark::kJsonString : FileCell::Mark::kNone}, key,
                     place);
    };
    try {
      ForEachRecord(path, [&](std::string_view record) {
        const std::string problem = AddJson(record, records_, visit);
        if (!problem.empty()) throw JobError(Locate(place) + ": " + problem);
        ++place.row;
      });
    } catch (const JobError& error) {
      if (path == name) CopyAsUtf8(name, "utf-8", reading_);  // Throws if the bytes are the cause.
      const std::string message = ReplaceAll(error.what(), path, name);
      throw JobError(message.substr(0, message.find("\nTry")), error.failure().hint);
    }
  }

  void AddColumns() {
    while (table_.size() < records_.keys.size()) {
      const size_t next = table_.size();
      if (table_.AddHeader({records_.keys[next]})[0] == next && !records_.keys[next].empty())
        continue;
      throw JobError(
          fmt::format("{}: the key '{}' is empty, or differs from another only in letter case or "
                      "spaces, so it cannot name a column",
                      options_.files[paths_.size() - 1], records_.keys[next]),
          "use read_json in a SQL node");
    }
  }

  bool IsPinned(size_t key) const {
    return std::ranges::any_of(options_.schema, [&](const Column& column) {
      return SameWord(column.name, records_.keys[key]);
    });
  }

  // Strings and pinned columns are read as text, and typed like the columns of a CSV file.
  std::string ReadType(size_t key) {
    const JsonShape& shape = records_.members[key];
    std::string type = shape.Type();
    if (IsPinned(key) || options_.all_varchar) return "VARCHAR";
    if (type == "VARCHAR" && !shape.has_number && !shape.has_boolean) return type;
    if (type == "VARCHAR" && (shape.has_string || shape.has_boolean)) {
      reading_.Warn(fmt::format("column '{}' is text, since it mixes strings, numbers or booleans",
                                records_.keys[key]));
    }
    table_.SetType(key, type);
    return type;
  }

  // DuckDB parses every fraction to a DOUBLE first, but casts a string exactly.
  void QuoteNumbers() {
    if (records_.HasFractionInJson()) {
      throw JobError(options_.files[0] +
                         ": a number has more digits than a DOUBLE holds, and values of "
                         "mixed kinds keep it from being read exactly",
                     "write such numbers as strings");
    }
    const std::string copy = reading_.NewTemporaryFile();
    const File output = File::Open(copy, O_WRONLY | O_CREAT);
    for (const std::string& path : paths_) {
      ForEachRecord(path,
                    [&](std::string_view record) { output.Write(QuoteFractions(record) + "\n"); });
    }
    paths_ = {copy};
  }

  const ReadOptions& options_;
  FileReading& reading_;
  TableProfile table_;
  JsonShape records_;
  std::vector<std::string> paths_;
  uint64_t largest_file_ = 0;
};

}  // namespace

std::string ReadJson(const ReadOptions& options, FileReading& reading) {
  return JsonReader(options, reading).Read();
}

}  // namespace weir
