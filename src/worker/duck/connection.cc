#include "worker/duck/connection.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/duck/column_watch.h"
#include "worker/duck/owned.h"
#include "worker/duck/parallel_scan.h"
#include "worker/duck/postgres_hash.h"
#include "worker/duck/row_digest.h"
#include "worker/formats/strict_json.h"
#include "worker/readers/values/sql_functions.h"

namespace weir::worker {
namespace {

using OwnedResult = Owned<duckdb_result, duckdb_destroy_result>;

std::vector<Row> ReadChunk(duckdb_data_chunk chunk, duckdb_result& result) {
  const idx_t columns = duckdb_data_chunk_get_column_count(chunk);
  std::vector<Row> rows(duckdb_data_chunk_get_size(chunk), Row(columns));
  for (idx_t column = 0; column < columns; ++column) {
    if (duckdb_column_type(&result, column) != DUCKDB_TYPE_VARCHAR) continue;
    const StringColumn strings(chunk, column);
    for (size_t row = 0; row < rows.size(); ++row) {
      if (!strings.IsNull(row)) rows[row][column] = strings[row];
    }
  }
  return rows;
}

void ReadChunks(duckdb_result& result, const Statement& query,
                const std::function<void(Chunk)>& on_chunk) {
  while (duckdb_data_chunk chunk = duckdb_fetch_chunk(result)) {
    on_chunk(std::make_unique<Chunk::element_type>(chunk));
  }
  // A stream that fails midway ends like one that is complete.
  if (const char* error = duckdb_result_error(&result)) Fail(error, query);
}

void ReadAll(duckdb_result& result, const Statement& query,
             const std::function<void(std::vector<Row>)>& on_rows) {
  ReadChunks(result, query, [&](Chunk chunk) { on_rows(ReadChunk(chunk->handle, result)); });
}

}  // namespace

void Fail(const char* error, const Statement& statement) {
  const std::string_view text = error != nullptr ? error : "DuckDB gave no reason";
  const auto json =
      nlohmann::json::parse(text.substr(std::min(text.find('{'), text.size())), nullptr, false);
  protocol::Failure failure{.message = std::string(text)};
  if (json.is_object()) {
    failure.message = Trim(json.value("exception_message", ""));
    failure.out_of_memory = json.value("exception_type", "") == "Out of Memory";
    const std::string position = json.value("position", "");
    if (!position.empty()) failure.offset = statement.UserOffset(std::stoull(position));
  }
  if (failure.out_of_memory) {
    failure.message = "out of memory: " + failure.message.substr(0, failure.message.find('\n'));
    failure.hint = "raise memory_limit in the flow, or pass --memory-limit";
  }
  throw JobError(std::move(failure));
}

Statement Statement::OfUser(const std::string& text, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, &Edit::begin);
  Statement statement("");
  size_t copied = 0;
  for (const Edit& edit : edits) {
    statement.text_.append(text, copied, edit.begin - copied).append(edit.text);
    copied = edit.end;
  }
  statement.text_.append(text, copied);
  statement.user_end_ = statement.text_.size();
  statement.edits_ = std::move(edits);
  return statement;
}

Statement Statement::Within(std::string_view before, std::string_view after) const {
  Statement outer(std::string(before).append("(").append(text_).append("\n)").append(after));
  outer.user_begin_ = user_begin_ + before.size() + 1;
  outer.user_end_ = user_end_ + before.size() + 1;
  outer.edits_ = edits_;
  return outer;
}

std::optional<uint64_t> Statement::UserOffset(size_t offset) const {
  if (offset < user_begin_ || offset >= user_end_) return std::nullopt;
  offset -= user_begin_;
  for (const Edit& edit : edits_) {
    if (offset < edit.begin) break;
    if (offset < edit.begin + edit.text.size()) return edit.begin;
    offset = offset - edit.text.size() + edit.end - edit.begin;
  }
  return offset;
}

Engine::Engine(const protocol::Settings& settings) : scratch_(settings.scratch) {
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&config.handle);
  const auto set = [&](const char* name, const std::string& value) {
    if (!value.empty() && duckdb_set_config(config.handle, name, value.c_str()) != DuckDBSuccess) {
      throw JobError(std::string("DuckDB does not accept ") + name + " = " + value);
    }
  };
  set("autoinstall_known_extensions", "false");
  set("autoload_known_extensions", "false");
  // Every file is local, and handing each read to another thread costs more than it overlaps.
  // Under a tight limit, though, a sort spills too late without those threads.
  if (settings.memory_limit.empty()) set("async_threads", "0");
  if (settings.is_publisher) {
    // An Eraser must see the file before each checkpoint, and cannot clear the least and greatest
    // values of dropped row groups from metadata that is used again.
    set("checkpoint_threshold", "1000TB");
    set("experimental_metadata_reuse", "false");
    // Parts leave groups of rows that are not full. Merging them encodes unchanged rows again, so
    // each publication merges only a few.
    set("max_vacuum_tasks", "4");
  }
  set("temp_directory", settings.scratch);
  set("memory_limit", settings.memory_limit);
  if (const char* repository = std::getenv("WEIR_EXTENSION_REPOSITORY")) {
    set("custom_extension_repository", repository);
  }
  char* error = nullptr;
  const duckdb_state state = duckdb_open_ext(nullptr, &database_, config.handle, &error);
  const std::unique_ptr<char, void (*)(void*)> owned_error(error, duckdb_free);
  if (state != DuckDBSuccess) Fail(error, "");
  governor_ = std::make_unique<MemoryGovernor>(database_, !settings.memory_limit.empty());

  Connection connection(*this);
  RegisterParallelScan(connection.connection_);
  RegisterPostgresHashes(connection.connection_);
  RegisterValueFunctions(connection.connection_);
  ColumnWatch::Register(connection.connection_);
  RegisterRowDigest(connection.connection_);
  RegisterStrictJson(connection.connection_);
  // The calendar would otherwise follow the locale.
  connection.Execute(
      "SET GLOBAL errors_as_json = true; SET GLOBAL lambda_syntax = 'ENABLE_SINGLE_ARROW'; "
      "SET GLOBAL Calendar = 'gregorian'");
  if (!settings.timezone.empty()) {
    connection.Execute("SET GLOBAL TimeZone = " + lang::QuoteText(settings.timezone));
  }
  for (const protocol::ExtensionStep& step : settings.extensions) connection.LoadExtension(step);
  // A fetcher's MemoryGovernor changes settings.
  if (settings.confinement && !settings.confinement->is_fetcher)
    connection.Execute("SET GLOBAL lock_configuration = true");
}

std::string Engine::NewScratchPath() const {
  MakeFolders(scratch_ + "/files");
  return fmt::format("{}/files/{}-{}", scratch_, getpid(), ++scratch_paths_);
}

Connection::Connection(const Engine& engine) : engine_(engine) {
  if (duckdb_connect(engine.database_, &connection_) != DuckDBSuccess) {
    throw JobError("cannot connect to DuckDB");
  }
  engine.governor().AllowAnyQuery(this);
}

Connection::~Connection() {
  duckdb_disconnect(&connection_);
  engine_.governor().Forget(this);
}

uint64_t Connection::Execute(const Statement& statement) {
  OwnedResult result;
  if (duckdb_query(connection_, statement.text().c_str(), &result.handle) != DuckDBSuccess) {
    Fail(duckdb_result_error(&result.handle), statement);
  }
  return duckdb_rows_changed(&result.handle);
}

void Connection::StartStream(const Statement& query, duckdb_result& result) {
  Owned<duckdb_prepared_statement, duckdb_destroy_prepare> prepared;
  if (duckdb_prepare(connection_, query.text().c_str(), &prepared.handle) != DuckDBSuccess) {
    Fail(duckdb_prepare_error(prepared.handle), query);
  }
  if (duckdb_execute_prepared_streaming(prepared.handle, &result) != DuckDBSuccess) {
    Fail(duckdb_result_error(&result), query);
  }
}

void Connection::Stream(const Statement& query,
                        const std::function<void(std::vector<Row>)>& on_rows) {
  OwnedResult result;
  StartStream(query, result.handle);
  ReadAll(result.handle, query, on_rows);
}

void Connection::StreamChunks(const Statement& query, const std::function<void(Chunk)>& on_chunk) {
  OwnedResult result;
  StartStream(query, result.handle);
  ReadChunks(result.handle, query, on_chunk);
}

std::vector<Row> Connection::Fetch(const Statement& query) {
  OwnedResult result;
  if (duckdb_query(connection_, query.text().c_str(), &result.handle) != DuckDBSuccess) {
    Fail(duckdb_result_error(&result.handle), query);
  }
  std::vector<Row> all;
  ReadAll(result.handle, query, [&](std::vector<Row> rows) {
    all.insert(all.end(), std::move_iterator(rows.begin()), std::move_iterator(rows.end()));
  });
  return all;
}

std::string Connection::FetchValue(const Statement& query) {
  return Fetch(query).at(0).at(0).value_or("");
}

uint64_t Connection::Count(const std::string& rows) {
  return std::stoull(FetchValue("SELECT count(*)::VARCHAR FROM " + rows));
}

std::vector<Column> Connection::Describe(const Statement& query) {
  std::vector<Column> columns;
  for (const Row& row : Fetch(query.Within("DESCRIBE SELECT * FROM "))) {
    columns.push_back({row[0].value_or(""), row[1].value_or("")});
  }
  return columns;
}

std::string Connection::Materialize(const Statement& query) {
  const std::string name = "\"weir table " + std::to_string(++temporary_tables_) + '"';
  Execute(query.Within("CREATE TEMP TABLE " + name + " AS SELECT * FROM "));
  return "FROM " + name;
}

std::string Connection::SharedFile(const std::string& path, const std::string& options) {
  const std::lock_guard lock(engine_.shared_mutex_);
  if (!engine_.shared_files_.contains(path)) {
    const std::string name = fmt::format("shared_{}", ++engine_.scratch_paths_);
    MakeFolders(FolderOf(path));
    Execute(fmt::format("ATTACH {} AS {} (TYPE duckdb, {})", lang::QuoteText(path), name, options));
    engine_.shared_files_[path] = name;
  }
  return engine_.shared_files_[path];
}

void Connection::Define(const Statement& statement) {
  const std::lock_guard lock(engine_.shared_mutex_);
  Execute(statement);
}

void Connection::CloseSharedFile(const std::string& path) {
  Execute(fmt::format("CHECKPOINT {0}; DETACH {0}", SharedFile(path)));
  const std::lock_guard lock(engine_.shared_mutex_);
  engine_.shared_files_.erase(path);
}

void Connection::LoadExtension(const protocol::ExtensionStep& step) {
  const std::string from = step.repository.empty() ? ""
                           : IsIdentifier(step.repository)
                               ? " FROM " + step.repository
                               : " FROM " + lang::QuoteText(step.repository);
  try {
    Execute((step.install ? "INSTALL " : "LOAD ") + lang::QuoteName(step.name) + from);
  } catch (const JobError& error) {
    throw JobError(fmt::format("cannot {} the extension {}: {}", step.install ? "install" : "load",
                               step.name, error.what()));
  }
}

}  // namespace weir::worker
