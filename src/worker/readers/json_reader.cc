#include <fcntl.h>
#include <fmt/core.h>

#include <array>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/readers/json_rewrite.h"
#include "worker/readers/text_file.h"
#include "worker/readers/typed_query.h"

namespace weir::worker {
namespace {

// One record may be the whole file, and DuckDB sets memory aside for the largest that it allows.
std::string ObjectLimit(const std::string& path) {
  constexpr uint64_t kUsual = 16U << 20U;
  constexpr uint64_t kLargest = 256U << 20U;
  const uint64_t size = StatFile(path).value_or(FileStatus()).size;
  return fmt::format("maximum_object_size = {}", std::clamp(size + 1, kUsual, kLargest));
}

class JsonReader {
 public:
  JsonReader(const ReadOptions& options, FileReading& reading)
      : options_(options), reading_(reading) {}

  std::string Read() {
    for (const std::string& name : options_.files) Profile(name);
    if (records_.has_array || records_.HasScalar()) {
      throw JobError(options_.files[0] + ": each record must be an object",
                     "use read_json in a SQL node for other shapes");
    }
    if (records_.keys.empty())
      throw JobError(options_.files[0] + " is empty: it has no record with a key");
    std::vector<std::string> own_types;
    for (size_t key = 0; key < records_.keys.size(); ++key) own_types.push_back(OwnType(key));
    const bool quotes_fractions = NeedsQuotedFractions();
    for (size_t file = 0; file < tables_.size(); ++file) {
      FileScan& scan = tables_[file].scan;
      if (quotes_fractions || records_.NeedsRewriting())
        scan.path = Rewrite(scan.path, quotes_fractions);
      Describe(tables_[file], keys_[file], own_types);
    }
    return WriteTypedQuery(tables_, options_, reading_.connection()).Report(reading_);
  }

 private:
  void ForEachRecord(const std::string& path,
                     const std::function<void(std::string_view)>& on_record) {
    reading_.connection().Stream(
        fmt::format("SELECT json::VARCHAR FROM read_json_objects({}, format = 'auto', "
                    "hive_partitioning = false, {})",
                    lang::QuoteText(EscapeGlob(path)), ObjectLimit(path)),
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

  void Profile(const std::string& name) {
    FileTable table(name, {}, options_);
    table.scan = {"read_json", Utf8Path(name)};
    std::vector<size_t> keys;
    std::vector<size_t> fields;  // For each key.
    std::vector<bool> is_pinned;
    const FieldVisitor visit = [&](size_t key, std::string_view text, bool is_string) {
      fields.resize(std::max(fields.size(), key + 1), SIZE_MAX);
      if (fields[key] == SIZE_MAX) {
        fields[key] = keys.size();
        keys.push_back(key);
        table.AddField(records_.keys[key], options_);
        is_pinned.push_back(IsPinned(key));
      }
      // A string may be a date. It is never a number or a boolean, unless the schema says so.
      using Mark = FileCell::Mark;
      const Mark mark = !is_string               ? Mark::kNumber
                        : is_pinned[fields[key]] ? Mark::kNone
                                                 : Mark::kText;
      if (is_string || (!text.empty() && is_pinned[fields[key]]))
        table.fields[fields[key]].Add(text, mark, options_);
    };
    try {
      ForEachRecord(table.scan.path, [&](std::string_view record) {
        ++table.rows;
        const std::string problem = AddJson(record, records_, options_, visit);
        if (!problem.empty())
          throw JobError(fmt::format("{}, record {}: {}", name, table.rows, problem));
      });
    } catch (const JobError& error) {
      // Throws if the bytes are the cause.
      if (table.scan.path == name) CopyAsUtf8(name, "utf-8", reading_);
      const std::string message = ReplaceAll(error.what(), table.scan.path, name);
      throw JobError(message.substr(0, message.find("\nTry")), error.failure().hint);
    }
    if (table.rows == 0 && options_.files.size() > 1) reading_.Warn(name + " is empty");
    if (table.rows == 0) return;
    table.locate = [this, name, keys, path = table.scan.path](size_t field,
                                                              std::string_view value) {
      return Locate(name, path, keys[field], value);
    };
    tables_.push_back(std::move(table));
    keys_.push_back(std::move(keys));
  }

  std::string Locate(const std::string& name, const std::string& path, size_t wanted,
                     std::string_view value) {
    JsonShape shape = records_;
    uint64_t record = 0;
    bool is_found = false;
    ForEachRecord(path, [&](std::string_view json) {
      if (is_found) return;
      ++record;
      AddJson(json, shape, options_, [&](size_t key, std::string_view text, bool /*is_string*/) {
        is_found |= key == wanted && Trim(text) == value;
      });
    });
    return is_found ? fmt::format("{}, record {}", name, record) : name;
  }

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

  std::string Rewrite(const std::string& path, bool quotes_fractions) {
    constexpr size_t kBlock = 1U << 20U;
    std::string copy = reading_.NewTemporaryFile();
    const File output = File::Open(copy, O_WRONLY | O_CREAT);
    std::string lines;
    ForEachRecord(path, [&](std::string_view record) {
      lines += RewriteJson(record, records_, options_, quotes_fractions) + "\n";
      if (lines.size() > kBlock) output.Write(std::exchange(lines, {}));
    });
    output.Write(lines);
    return copy;
  }

  void Describe(FileTable& table, std::vector<size_t> keys,
                const std::vector<std::string>& own_types) const {
    if (keys.empty()) {  // Its records are empty, and still rows.
      keys.push_back(0);
      table.AddField(records_.keys[0], options_);
    }
    std::vector<std::string> types;
    std::vector<std::string> aliases;
    for (size_t field = 0; field < keys.size(); ++field) {
      const std::string& type = table.fields[field].own_type = own_types[keys[field]];
      types.push_back(lang::QuoteText(records_.keys[keys[field]]) + ": " +
                      lang::QuoteText(type.empty() ? "VARCHAR" : type));
      aliases.push_back(fmt::format("c{}", field));
    }
    table.scan.arguments = fmt::format("columns = {{{}}}, records = true, format = 'auto', {}",
                                       Join(types, ", "), ObjectLimit(table.scan.path));
    table.scan.alias = " t(" + Join(aliases, ", ") + ")";
  }

  const ReadOptions& options_;
  FileReading& reading_;
  JsonShape records_;
  std::vector<FileTable> tables_;
  std::vector<std::vector<size_t>> keys_;  // For each table, the key of each field.
};

}  // namespace

std::string ReadJson(const ReadOptions& options, FileReading& reading) {
  return JsonReader(options, reading).Read();
}

}  // namespace weir::worker
