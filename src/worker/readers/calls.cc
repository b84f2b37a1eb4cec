#include "worker/readers/calls.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/text.h"
#include "lang/lexer.h"
#include "lang/literal.h"
#include "worker/readers/sampled_types.h"

namespace weir {
namespace {

using OrderedJson = nlohmann::ordered_json;

struct OwnReader {
  std::string_view name;
  std::string (*read)(const ReadOptions&, FileReading&);
  std::string_view options;
};

constexpr auto kOwnReaders = std::to_array<OwnReader>({
    {"load_csv", ReadCsv,
     "delimiter header skip encoding decimal_separator date_format schema null_values trim quote "
     "null_padding all_varchar"},
    {"load_json", ReadJson, "encoding date_format schema null_values trim all_varchar"},
    {"read_xlsx", ReadXlsx,
     "sheet range header skip date_format schema null_values trim all_varchar"},
});

// Where the value of `name = …`, `name := …` or `name => …` starts; 0 for a positional argument.
size_t ValueStart(Tokens argument) {
  if (!At(argument, 0).IsName()) return 0;
  if (At(argument, 1).Is('=')) return At(argument, 2).Is('>') ? 3 : 2;
  return At(argument, 1).Is(':') && At(argument, 2).Is('=') ? 3 : 0;
}

void SetOption(ReadOptions& options, const std::string& name, const OrderedJson& value) {
  if (name == "header") options.header = value.get<bool>();
  if (name == "trim") options.trim = value;
  if (name == "null_padding") options.null_padding = value;
  if (name == "all_varchar") options.all_varchar = value;
  if (name == "quote") options.quote = value;
  if (name == "encoding") options.encoding = Lower(value.get<std::string>());
  if (name == "decimal_separator") options.decimal_separator = value;
  if (name == "date_format") options.date_format = value;
  if (name == "sheet") options.sheet = value;
  if (name == "range") options.range = value;
  if (name == "null_values") options.null_values = value;
  if (name == "delimiter")
    options.delimiter =
        IsOneOf(value.get<std::string>(), "\\t tab") ? "\t" : value.get<std::string>();
  if (name == "skip") {
    if (!value.is_number_unsigned() || value > 1'000'000)
      throw JobError("skip takes a whole number, up to 1,000,000");
    options.skip = value.get<size_t>();
  }
  if (name == "schema") {
    for (const auto& [column, type] : value.items()) options.schema.push_back({column, type});
  }
  if (options.quote.size() > 1) throw JobError("quote takes one character, or none");
  if (options.delimiter.size() > 4) throw JobError("delimiter takes at most 4 bytes");
  if (!options.decimal_separator.empty() && !IsOneOf(options.decimal_separator, ". ,")) {
    throw JobError("decimal_separator takes '.' or ','");
  }
}

class ReadPreparer {
 public:
  ReadPreparer(const Relation& relation, FileReading& reading)
      : relation_(relation), reading_(reading), tokens_(Lex(relation.sql)) {}

  Statement Prepare() && {
    const std::vector<bool> is_table = TablePositions(tokens_);
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (!is_table[i]) continue;
      try {
        if (tokens_[i].kind == Token::Kind::kWord && At(tokens_, i + 1).Is('(')) {
          PrepareCall(i);
        } else {
          PrepareFileAsTable(i);
        }
      } catch (const JobError& error) {
        Fail(error.failure(), i);
      } catch (const Error& error) {
        Fail({.message = error.what()}, i);
      }
    }
    return Statement::OfUser(relation_.sql, std::move(edits_));
  }

 private:
  [[noreturn]] void Fail(Failure failure, size_t token) const {
    failure.offset = tokens_[token].offset;
    throw JobError(std::move(failure));
  }

  std::string Local(const std::string& path) const {
    const auto copy = std::ranges::find(relation_.files, path, &NamedFile::name);
    return copy == relation_.files.end() ? path : copy->local;
  }

  // FROM 'a.csv', FROM "a.csv" or FROM a.csv
  void PrepareFileAsTable(size_t first) {
    std::string file = tokens_[first].Name();
    size_t last = first;
    for (; At(tokens_, last + 1).Is('.'); last += 2) file += "." + At(tokens_, last + 2).Name();
    if (std::ranges::count(relation_.files, file, &NamedFile::name) == 0 ||
        At(tokens_, first - 1).Is("table"))
      return;
    const std::string path = Local(file);
    const std::string extension =
        ExtensionOf(path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path);
    std::string table = QuoteText(path);
    if (IsOneOf(extension, "csv tsv"))
      table = "read_csv(" + table + WholeFileOptions(true, table, {}) + ")";
    if (IsOneOf(extension, "json jsonl ndjson"))
      table = "read_json(" + table + WholeFileOptions(false, table, {}) + ")";
    if (extension == "xlsx")
      table = "(" + ReadXlsx({.files = Expand(OrderedJson(file))}, reading_) + ")";
    // DuckDB names such a table after its file, and a query may rely on that.
    const std::string name = NameOf(file);
    const Token& next = At(tokens_, last + 1);
    const bool has_alias =
        next.IsName() && !next.Is(
                             "select where group having qualify window order limit offset fetch "
                             "union except intersect "
                             "join inner left right full cross natural asof positional semi anti "
                             "on using tablesample pivot unpivot");
    if (!has_alias) {
      table += " AS " + QuoteName(name.substr(0, name.find('.', 1)));
    }
    if (At(tokens_, first - 1).Is("summarize describe")) table.insert(0, "FROM ");
    edits_.push_back({tokens_[first].offset, tokens_[last].end(), table});
  }

  // What to add to the `arguments` of DuckDB's reader so that its types fit every row.
  std::string WholeFileOptions(bool is_csv, const std::string& arguments,
                               const std::vector<std::string>& given) {
    constexpr uint64_t kQuickToSampleWhole = 1U << 20U;
    if (Contains(given, "sample_size") || Contains(given, "columns") ||
        Contains(given, "auto_detect"))
      return "";
    uint64_t size = 0;
    for (const NamedFile& file : relation_.files) {
      for (const std::string& path : FindFiles(".", file.local))
        size += StatFile(path).value_or(FileStatus()).size;
    }
    const bool is_plain = std::ranges::all_of(given, [](const std::string& option) {
      return IsOneOf(option,
                     "header delim sep quote escape skip nullstr union_by_name compression");
    });
    if (is_csv && is_plain && size > kQuickToSampleWhole &&
        CsvSampleHolds(reading_.connection(), arguments))
      return "";
    const char* files = is_csv ? "files_to_sniff" : "maximum_sample_files";
    return ", sample_size = -1" + (Contains(given, files) ? "" : fmt::format(", {} = -1", files));
  }

  void PrepareCall(size_t at) {
    const size_t close = FindClose(tokens_, at + 1);
    if (close == tokens_.size() || close == at + 2) return;
    const std::vector<Tokens> arguments =
        SplitAtCommas(Tokens(tokens_).subspan(at + 2, close - at - 2));
    const std::string name = Lower(tokens_[at].text);
    if (const auto* reader = std::ranges::find(kOwnReaders, name, &OwnReader::name);
        reader != kOwnReaders.end()) {
      const std::string query = reader->read(Evaluate(*reader, arguments), reading_);
      return edits_.push_back({tokens_[at].offset, tokens_[close].end(), "(" + query + ")"});
    }
    for (const Token& token : arguments[0]) {
      if (token.kind != Token::Kind::kString || Local(token.Name()) == token.Name()) continue;
      edits_.push_back({token.offset, token.end(), QuoteText(Local(token.Name()))});
    }
    const bool is_csv = IsOneOf(name, "read_csv read_csv_auto");
    if (!is_csv && !IsOneOf(name, "read_json read_json_auto read_ndjson read_ndjson_auto")) return;
    std::vector<std::string> given;
    for (const Tokens argument : arguments) {
      if (ValueStart(argument) > 0) given.push_back(Lower(argument[0].Name()));
    }
    const size_t end = arguments.back().back().end();
    const size_t begin = arguments[0][0].offset;
    std::string local = relation_.sql.substr(begin, end - begin);
    for (const NamedFile& file : relation_.files)
      local = ReplaceAll(local, QuoteText(file.name), QuoteText(file.local));
    edits_.push_back({end, end, WholeFileOptions(is_csv, local, given)});
  }

  ReadOptions Evaluate(const OwnReader& reader, const std::vector<Tokens>& arguments) {
    std::vector<std::string> values;
    for (const Tokens argument : arguments) {
      values.push_back(
          fmt::format("to_json({})::VARCHAR", TextOf(argument.subspan(ValueStart(argument)))));
    }
    const Row row = reading_.connection().Fetch("SELECT " + Join(values, ", ")).at(0);
    ReadOptions options;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string name = i == 0 ? "path" : Lower(At(arguments[i], 0).Name());
      if (i > 0 && (ValueStart(arguments[i]) == 0 || !IsOneOf(name, reader.options))) {
        throw JobError(fmt::format("{} has no option '{}'", reader.name, name),
                       Suggest(name, Split(reader.options, ' ')));
      }
      try {
        const OrderedJson value = OrderedJson::parse(row[i].value_or("null"));
        if (i == 0) options.files = Expand(value);
        if (!value.is_null()) SetOption(options, name, value);
      } catch (const OrderedJson::exception&) {
        throw JobError(fmt::format("{} cannot be {}", name, row[i].value_or("NULL")));
      }
    }
    return options;
  }

  std::vector<std::string> Expand(const OrderedJson& patterns) const {
    std::vector<std::string> files;
    for (const std::string pattern :
         patterns.is_array() ? patterns : OrderedJson::array({patterns})) {
      const std::vector<std::string> matched = FindFiles(".", Local(pattern));
      if (matched.empty()) throw JobError(fmt::format("no file matches '{}'", pattern));
      files.insert(files.end(), matched.begin(), matched.end());
    }
    if (files.empty()) throw JobError("the list of files is empty");
    return files;
  }

  const Relation& relation_;
  FileReading& reading_;
  std::vector<Token> tokens_;
  std::vector<Statement::Edit> edits_;
};

}  // namespace

Statement PrepareReads(const Relation& relation, FileReading& reading) {
  return ReadPreparer(relation, reading).Prepare();
}

}  // namespace weir
