#pragma once

#include <duckdb.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "protocol/jobs.h"
#include "worker/duck/memory_governor.h"
#include "worker/duck/owned.h"

namespace weir::worker {

using Chunk = std::unique_ptr<Owned<duckdb_data_chunk, duckdb_destroy_data_chunk>>;

// Ends a task or a job.
class JobError : public std::runtime_error {
 public:
  explicit JobError(protocol::Failure failure)
      : std::runtime_error(failure.message), failure_(std::move(failure)) {}
  explicit JobError(const std::string& message, std::string hint = {})
      : JobError(protocol::Failure{.message = message, .hint = std::move(hint)}) {}

  const protocol::Failure& failure() const { return failure_; }

 private:
  protocol::Failure failure_;
};

// SQL to run, which knows the part of itself that an error's position is reported in.
class Statement {
 public:
  // Text with no such part.
  Statement(std::string text) : text_(std::move(text)) {}  // NOLINT(google-explicit-constructor)
  Statement(const char* text) : text_(text) {}             // NOLINT(google-explicit-constructor)
  // Replaces the user's text from `begin` up to `end`.
  struct Edit {
    size_t begin;
    size_t end;
    std::string text;
  };
  static Statement OfUser(const std::string& text, std::vector<Edit> edits = {});

  // The same query in brackets, between two more texts.
  Statement Within(std::string_view before, std::string_view after = {}) const;

  const std::string& text() const { return text_; }
  std::optional<uint64_t> UserOffset(size_t offset) const;

 private:
  std::string text_;
  size_t user_begin_ = 0;
  size_t user_end_ = 0;
  std::vector<Edit> edits_;
};

// Throws what DuckDB said of a statement.
[[noreturn]] void Fail(const char* error, const Statement& statement);

// An in-memory DuckDB.
class Engine {
 public:
  explicit Engine(const protocol::Settings& settings);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { duckdb_close(&database_); }

  // For a temporary file. The folder goes when the worker does.
  std::string NewScratchPath() const;
  const std::string& scratch() const { return scratch_; }
  MemoryGovernor& governor() const { return *governor_; }

 private:
  friend class Connection;
  std::string scratch_;
  mutable std::atomic<uint64_t> scratch_paths_ = 0;
  duckdb_database database_ = nullptr;
  std::unique_ptr<MemoryGovernor> governor_;
  mutable std::mutex shared_mutex_;
  mutable std::map<std::string, std::string> shared_files_;
};

// For one thread at a time. Every method throws JobError.
class Connection {
 public:
  explicit Connection(const Engine& engine);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Returns the number of rows that it wrote.
  uint64_t Execute(const Statement& statement);
  // The columns of these queries must be VARCHAR; any other reads as NULL.
  void Stream(const Statement& query, const std::function<void(std::vector<Row>)>& on_rows);
  std::vector<Row> Fetch(const Statement& query);
  void StreamChunks(const Statement& query, const std::function<void(Chunk)>& on_chunk);
  // The first value of the first row.
  std::string FetchValue(const Statement& query);
  // `rows` is what may follow FROM.
  uint64_t Count(const std::string& rows);

  std::vector<Column> Describe(const Statement& query);
  // Computes the query into a temporary table, and returns a query that reads it.
  std::string Materialize(const Statement& query);

  // The name of a DuckDB file that all jobs share. The first to ask attaches it, with `options`.
  std::string SharedFile(const std::string& path, const std::string& options = "READ_WRITE");
  // Creates, alters or drops there, one job at a time: DuckDB sees conflicts between tables that
  // have nothing to do with each other.
  void Define(const Statement& statement);
  void CloseSharedFile(const std::string& path);

  void LoadExtension(const protocol::ExtensionStep& step);
  // From any thread.
  void Interrupt() { duckdb_interrupt(connection_); }
  const Engine& engine() const { return engine_; }

 private:
  friend class Appender;
  friend class Engine;

  void StartStream(const Statement& query, duckdb_result& result);

  const Engine& engine_;
  duckdb_connection connection_ = nullptr;
  int temporary_tables_ = 0;
};

}  // namespace weir::worker
