#include "worker/readers/calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "sql/functions.h"
#include "sql/tokens.h"
#include "worker/readers/duckdb_readers.h"
#include "worker/readers/file_table.h"
#include "worker/readers/parquet_files.h"
#include "worker/readers/reader_options.h"

namespace weir::worker {
namespace {

using OrderedJson = nlohmann::ordered_json;

// Where the value of `name = …`, `name := …` or `name => …` starts; 0 for a positional argument.
size_t ValueStart(sql::Tokens argument) {
  if (!sql::At(argument, 0).IsName()) return 0;
  if (sql::At(argument, 1).Is('=')) return sql::At(argument, 2).Is('>') ? 3 : 2;
  return sql::At(argument, 1).Is(':') && sql::At(argument, 2).Is('=') ? 3 : 0;
}

// Whether the call has `name = true`.
bool IsSetTrue(const std::vector<sql::Tokens>& arguments, std::string_view name) {
  return std::ranges::any_of(arguments, [&](sql::Tokens argument) {
    return ValueStart(argument) > 0 && argument[0].Is(name) &&
           IsOneOf(sql::TextOf(argument.subspan(ValueStart(argument))), "true 1 'true'");
  });
}

class ReadPreparer {
 public:
  ReadPreparer(const protocol::Relation& relation, FileReading& reading)
      : relation_(relation), reading_(reading), tokens_(sql::Lex(relation.sql)) {}

  Statement Prepare() && {
    const std::vector<bool> is_table = sql::TablePositions(tokens_);
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (!is_table[i]) continue;
      const bool is_call =
          tokens_[i].kind == sql::Token::Kind::kWord && sql::At(tokens_, i + 1).Is('(');
      Blaming(i, [&] { is_call ? PrepareCall(i) : PrepareFileAsTable(i); });
    }
    return Statement::OfUser(relation_.sql, std::move(edits_));
  }

  bool ConsumeBareLoad(const std::function<void(const Statement&)>& consume) {
    const size_t from = sql::At(tokens_, 0).Is("select") && sql::At(tokens_, 1).Is('*') ? 2 : 0;
    const size_t at = from + 1;
    if (!sql::At(tokens_, from).Is("from") || !sql::At(tokens_, at).Is("load_csv") ||
        !sql::At(tokens_, at + 1).Is('(') ||
        sql::FindClose(tokens_, at + 1) + 1 != tokens_.size() || ArgumentsOf(at).empty()) {
      return false;
    }
    Blaming(at, [&] {
      ConsumeCsv(Evaluate(*FindOwnReader("load_csv"), ArgumentsOf(at)), reading_,
                 [&](const std::string& query) { consume(query); });
    });
    return true;
  }

 private:
  // Gives an error of `step` the place of a token.
  void Blaming(size_t token, const std::function<void()>& step) const {
    protocol::Failure failure;
    try {
      return step();
    } catch (const JobError& error) {
      failure = error.failure();
    } catch (const Error& error) {
      failure.message = error.what();
    }
    failure.offset = tokens_[token].offset;
    throw JobError(std::move(failure));
  }

  // Of the call whose name is at `at`; none if its bracket is not closed.
  std::vector<sql::Tokens> ArgumentsOf(size_t at) const {
    const size_t close = sql::FindClose(tokens_, at + 1);
    if (close == tokens_.size()) return {};
    return sql::SplitAtCommas(sql::Tokens(tokens_).subspan(at + 2, close - at - 2));
  }

  std::string Local(const std::string& path) const {
    const auto copy = std::ranges::find(relation_.files, path, &protocol::NamedFile::name);
    return copy == relation_.files.end() ? path : copy->local;
  }

  // FROM 'a.csv', FROM "a.csv" or FROM a.csv
  void PrepareFileAsTable(size_t first) {
    std::string file = tokens_[first].Name();
    size_t last = first;
    for (; sql::At(tokens_, last + 1).Is('.'); last += 2)
      file += "." + sql::At(tokens_, last + 2).Name();
    if (std::ranges::count(relation_.files, file, &protocol::NamedFile::name) == 0 ||
        sql::At(tokens_, first - 1).Is("table"))
      return;
    const std::string path = Local(file);
    const std::string extension =
        ExtensionOf(path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path);
    const std::vector<std::string> files = MatchedFiles({file});
    const bool has_reader = IsOneOf(extension, "csv tsv json jsonl ndjson parquet");
    std::string table = has_reader && !files.empty() ? FileListSql(files) : lang::QuoteText(path);
    if (has_reader) {
      const char* function = extension == "parquet"          ? "read_parquet"
                             : IsOneOf(extension, "csv tsv") ? "read_csv"
                                                             : "read_json";
      const ReaderCall call{function, table, files};
      table = Replacement(call, false)
                  .value_or(fmt::format("{}({}{})", function, table, OptionsToAdd(call)));
    }
    if (IsOneOf(extension, sql::kWorkbookExtensions))
      table = "(" + ReadXlsx({.files = Expand({file})}, reading_) + ")";
    // DuckDB names such a table after its file, and a query may rely on that.
    const std::string name = NameOf(file);
    if (!sql::IsFollowedByAlias(tokens_, last)) {
      table += " AS " + lang::QuoteName(name.substr(0, name.find('.', 1)));
    }
    if (sql::At(tokens_, first - 1).Is("summarize describe")) table.insert(0, "FROM ");
    edits_.push_back({tokens_[first].offset, tokens_[last].end(), table});
  }

  std::string OptionsToAdd(ReaderCall call) {
    if (call.function.find("parquet") != std::string::npos) return "";
    call.bytes = CountBytes();
    return WholeFileOptions(call, reading_.connection());
  }

  uint64_t CountBytes() const {
    uint64_t bytes = 0;
    for (const protocol::NamedFile& file : relation_.files) {
      for (const std::string& path : FindFiles(".", file.local))
        bytes += StatFile(path).value_or(FileStatus()).size;
    }
    return bytes;
  }

  // A subquery has neither the reader's name nor its hidden columns.
  bool MayBecomeSubquery(const ReaderCall& call) const {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const std::string name = tokens_[i].IsName() ? Lower(tokens_[i].Name()) : "";
      if ((name == call.function && sql::At(tokens_, i + 1).Is('.')) || name == "ordinality" ||
          (IsOneOf(name, "filename file_row_number") && !Contains(call.given, name)) ||
          name == "file_index") {
        return false;
      }
    }
    return true;
  }

  // A subquery to stand in the place of one of DuckDB's readers, if there is a need for one.
  std::optional<std::string> Replacement(ReaderCall call, bool by_name) {
    const bool is_parquet = call.function.find("parquet") != std::string::npos;
    if (is_parquet && Contains(call.given, "schema")) return std::nullopt;
    std::optional<std::string> query;
    if (reading_.cache() != nullptr && !call.files.empty() && MayBecomeSubquery(call)) {
      if (!is_parquet) call.bytes = CountBytes();
      query = reading_.inputs().Add(is_parquet
                                        ? InputOfParquet(call.files, call.others, by_name, reading_)
                                        : InputOfCall(call, reading_));
    } else if (is_parquet) {
      query = UniteParquetFiles(call.files, call.others, by_name, reading_);
    }
    return query ? std::optional("(" + *query + ")") : std::nullopt;
  }

  void PrepareCall(size_t at) {
    const std::vector<sql::Tokens> arguments = ArgumentsOf(at);
    if (arguments.empty() || arguments[0].empty()) return;
    const size_t call_end = tokens_[sql::FindClose(tokens_, at + 1)].end();
    const std::string name = Lower(tokens_[at].text);
    if (const OwnReader* reader = FindOwnReader(name)) {
      const std::string query = reader->read(Evaluate(*reader, arguments), reading_);
      return edits_.push_back({tokens_[at].offset, call_end, "(" + query + ")"});
    }
    const bool is_known = IsOneOf(name,
                                  "read_csv read_csv_auto read_json read_json_auto read_ndjson "
                                  "read_ndjson_auto read_parquet parquet_scan");
    ReaderCall call{name};
    if (is_known) call.files = MatchedFiles(WrittenPaths(arguments[0]));
    call.paths = call.files.empty() ? WithLocalPaths(arguments[0]) : FileListSql(call.files);
    const auto file_column = std::ranges::find_if(arguments, [&](sql::Tokens argument) {
      return name == "read_parquet" && ValueStart(argument) > 0 && argument[0].Is("file_column");
    });
    for (const sql::Tokens argument : std::span(arguments).subspan(1)) {
      if (file_column != arguments.end() && argument.data() == file_column->data()) continue;
      call.others.append(", ").append(sql::TextOf(argument));
      if (ValueStart(argument) > 0) call.given.push_back(Lower(argument[0].Name()));
    }
    if (file_column != arguments.end())
      return edits_.push_back(
          {tokens_[at].offset, call_end, WithFileColumn(call, arguments, *file_column)});
    if (const std::optional<std::string> replacement =
            is_known ? Replacement(call, IsSetTrue(arguments, "union_by_name")) : std::nullopt)
      return edits_.push_back({tokens_[at].offset, call_end, *replacement});
    if (call.paths != sql::TextOf(arguments[0]))
      edits_.push_back({arguments[0][0].offset, arguments[0].back().end(), call.paths});
    const size_t end = arguments.back().back().end();
    if (is_known) edits_.push_back({end, end, OptionsToAdd(call)});
  }

  // read_parquet takes Weir's `file_column` too, which is worked out from DuckDB's `filename`.
  std::string WithFileColumn(ReaderCall call, const std::vector<sql::Tokens>& arguments,
                             sql::Tokens option) {
    const sql::Token& value = sql::At(option, ValueStart(option));
    const std::string column = value.kind == sql::Token::Kind::kString ? value.Name() : "";
    if (!column.empty()) {
      call.others += ", filename = 'weir file'";
      call.given.emplace_back("filename");
    }
    std::string rows = Replacement(call, IsSetTrue(arguments, "union_by_name"))
                           .value_or("read_parquet(" + call.paths + call.others + ")");
    if (column.empty()) return rows;
    std::string cases;
    for (const std::string& folder : FixedFolders(WrittenPaths(arguments[0])))
      cases += fmt::format(R"(WHEN starts_with("weir file", {}) THEN substr("weir file", {}) )",
                           lang::QuoteText(folder), CountCharacters(folder) + 1);
    return fmt::format(
        R"((SELECT * EXCLUDE ("weir file"), CASE WHEN false THEN '' {}ELSE parse_filename("weir file") END AS {} FROM {}))",
        cases, lang::QuoteName(column), rows);
  }

  // None unless the argument is a string or a list of strings.
  static std::vector<std::string> WrittenPaths(sql::Tokens argument) {
    std::vector<std::string> paths;
    for (const sql::Token& token : argument) {
      if (token.kind == sql::Token::Kind::kString) {
        paths.push_back(token.Name());
      } else if (!token.Is('[') && !token.Is(']') && !token.Is(',')) {
        return {};
      }
    }
    return paths;
  }

  std::string WithLocalPaths(sql::Tokens argument) const {
    std::vector<Statement::Edit> edits;
    const size_t start = argument[0].offset;
    for (const sql::Token& token : argument) {
      if (token.kind == sql::Token::Kind::kString && Local(token.Name()) != token.Name())
        edits.push_back(
            {token.offset - start, token.end() - start, lang::QuoteText(Local(token.Name()))});
    }
    return Statement::OfUser(std::string(sql::TextOf(argument)), std::move(edits)).text();
  }

  ReadOptions Evaluate(const OwnReader& reader, const std::vector<sql::Tokens>& arguments) {
    std::vector<std::string> values;
    for (const sql::Tokens argument : arguments) {
      values.push_back(
          fmt::format("to_json({})::VARCHAR", sql::TextOf(argument.subspan(ValueStart(argument)))));
    }
    const Row row = reading_.connection().Fetch("SELECT " + Join(values, ", ")).at(0);
    ReadOptions options{.as_written = std::string(reader.name)};
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string name = i == 0 ? "path" : Lower(sql::At(arguments[i], 0).Name());
      if (i > 0 && (ValueStart(arguments[i]) == 0 || !IsOneOf(name, reader.options))) {
        throw JobError(fmt::format("{} has no option '{}'", reader.name, name),
                       Suggest(name, Split(reader.options, ' ')));
      }
      try {
        const OrderedJson value = OrderedJson::parse(row[i].value_or("null"));
        if (i == 0) {
          const std::vector<std::string> patterns =
              value.is_array() ? value : OrderedJson::array({value});
          options.files = Expand(patterns);
          options.folders = FixedFolders(patterns);
        }
        if (!value.is_null()) SetOption(options, name, value);
        if (i > 0) options.as_written += fmt::format("\n{} {}", name, value.dump());
      } catch (const OrderedJson::exception&) {
        throw JobError(fmt::format("{} cannot be {}", name, row[i].value_or("NULL")));
      }
    }
    return options;
  }

  // What the files of each pattern start with. Local patterns share one, so that no two files have
  // the same name below it.
  std::vector<std::string> FixedFolders(const std::vector<std::string>& patterns) const {
    std::vector<std::string> folders;
    std::optional<std::string> shared;
    for (const std::string& pattern : patterns) {
      std::string folder = Local(pattern);
      if (StatFile(folder).value_or(FileStatus()).is_folder && !folder.ends_with('/'))
        folder += '/';
      folder.resize(folder.rfind('/', folder.find_first_of("*?[")) + 1);
      if (Local(pattern) != pattern) {
        folders.push_back(folder);
        continue;
      }
      const auto end = std::ranges::mismatch(folder, shared ? *shared : folder).in1;
      folder.erase(end, folder.end());
      shared = folder.substr(0, folder.rfind('/') + 1);
    }
    if (shared) folders.push_back(*shared);
    return folders;
  }

  // Each file once, however many patterns match it.
  std::vector<std::string> Expand(const std::vector<std::string>& patterns) const {
    std::vector<std::string> files;
    std::set<std::string> seen;
    for (const std::string& pattern : patterns) {
      const std::vector<std::string> matched = FindFiles(".", Local(pattern));
      if (matched.empty()) throw JobError(fmt::format("no file matches '{}'", pattern));
      for (const std::string& file : matched) {
        if (seen.insert(IdentityOf(file, pattern)).second) files.push_back(file);
      }
    }
    if (files.empty()) throw JobError("the list of files is empty");
    return files;
  }

  // Each remote pattern has copies of its own, with the names below its last plain folder.
  std::string IdentityOf(const std::string& file, const std::string& pattern) const {
    const std::string local = Local(pattern);
    if (local == pattern) return NormalPath(std::filesystem::absolute(file).string());
    if (!local.ends_with("**")) return pattern;
    const size_t folder = pattern.rfind('/', pattern.find_first_of("*?[")) + 1;
    return pattern.substr(0, folder) + EscapeGlob(file).substr(local.size() - 2);
  }

  // For one of DuckDB's readers. None where it should look for itself: in a folder, which it
  // searches by extension, or for what it will report as missing.
  std::vector<std::string> MatchedFiles(const std::vector<std::string>& patterns) const {
    const bool are_files = std::ranges::all_of(
        patterns, [&](const std::string& pattern) { return !Glob(".", Local(pattern)).empty(); });
    return patterns.empty() || !are_files ? std::vector<std::string>() : Expand(patterns);
  }

  const protocol::Relation& relation_;
  FileReading& reading_;
  std::vector<sql::Token> tokens_;
  std::vector<Statement::Edit> edits_;
};

}  // namespace

Statement PrepareReads(const protocol::Relation& relation, FileReading& reading) {
  return ReadPreparer(relation, reading).Prepare();
}

bool ConsumeBareLoad(const protocol::Relation& relation, FileReading& reading,
                     const std::function<void(const Statement&)>& consume) {
  return !relation.files.empty() && ReadPreparer(relation, reading).ConsumeBareLoad(consume);
}

}  // namespace weir::worker
