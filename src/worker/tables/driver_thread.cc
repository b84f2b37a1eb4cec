#include "worker/tables/driver_thread.h"

#include <fmt/core.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include "base/text.h"

namespace weir::worker {

struct DriverThread::State {
  Session session;
  std::mutex mutex;
  std::condition_variable changed;
  std::shared_ptr<Driver> driver;
  std::deque<std::pair<Chunk, size_t>> chunks;
  size_t queued_bytes = 0;
  bool working = false;
  bool abandoned = false;
  std::optional<protocol::Failure> failure;
};

namespace {

using Clock = std::chrono::steady_clock;
using State = DriverThread::State;

std::mutex all_states_mutex;
std::vector<std::weak_ptr<State>> all_states;

// Enough to keep the server sending while DuckDB compresses a group of rows.
constexpr size_t kMostQueuedBytes = 32U << 20U;

size_t SizeOf(const Chunk& chunk, size_t string_bytes) {
  return string_bytes + duckdb_data_chunk_get_column_count(chunk->handle) * duckdb_vector_size() *
                            sizeof(duckdb_string_t);
}

void Work(const std::shared_ptr<State>& state, const std::function<void(Driver&)>& work) {
  std::optional<protocol::Failure> failure;
  try {
    std::shared_ptr<Driver> driver = state->driver ? state->driver : Connect(state->session);
    {
      const std::lock_guard lock(state->mutex);
      if (state->abandoned) throw JobError("cancelled");
      state->driver = driver;
    }
    work(*driver);
  } catch (const JobError& error) {
    failure = error.failure();
  } catch (const std::exception& error) {
    failure = protocol::Failure{.message = error.what()};
  }
  const std::lock_guard lock(state->mutex);
  state->failure = std::move(failure);
  state->working = false;
  state->changed.notify_all();
}

// The request goes from another thread, since it too can hang.
std::future<void> Cancel(const std::shared_ptr<State>& state) {
  const std::lock_guard lock(state->mutex);
  state->abandoned = true;
  state->changed.notify_all();
  std::packaged_task<void()> cancel([driver = state->working ? state->driver : nullptr] {
    if (driver) driver->Cancel();
  });
  std::future<void> sent = cancel.get_future();
  std::thread(std::move(cancel)).detach();
  return sent;
}

void Abandon(const std::shared_ptr<State>& state) {
  const auto deadline = Clock::now() + std::chrono::seconds(5);
  Cancel(state).wait_until(deadline);
  std::unique_lock lock(state->mutex);
  state->changed.wait_until(lock, deadline, [&] { return !state->working; });
}

JobError WithoutPassword(protocol::Failure failure, const std::string& password) {
  for (std::string* text : {&failure.message, &failure.hint}) {
    // A shorter one would be found in ordinary words, and so be given away.
    if (password.size() >= 4) *text = ReplaceAll(*text, password, "***");
  }
  failure.offset.reset();
  return JobError(std::move(failure));
}

// Where the default asked for more than the server gives, says what allows less.
protocol::Failure WithTlsAdvice(protocol::Failure failure, const State& state) {
  const std::string said = Lower(failure.message);
  const auto mentions = [&](const char* text) { return said.find(text) != std::string::npos; };
  const bool is_about_tls =
      mentions("no reply from https") ||
      (!state.driver && (mentions("ssl") || mentions("tls") || mentions("certificate") ||
                         failure.hint.find("TLS") != std::string::npos));
  if (!state.session.endpoint.tls_is_default || !is_about_tls || failure.hint.starts_with("PG"))
    return failure;
  failure.hint = mentions("certificate")
                     ? "name the server's authority with tls_ca; or, to encrypt without checking "
                       "who the server is, add the line `tls: require` "
                       "(in TOML, tls = \"require\")"
                     : "a server on another machine must prove who it is, by a system authority or "
                       "tls_ca; to log in without that, in the clear if need be, add the line "
                       "`tls: prefer` (in TOML, tls = \"prefer\")";
  return failure;
}

}  // namespace

DriverThread::DriverThread(Connection& connection, const sql::Endpoint& endpoint, Use use,
                           int64_t timeout_secs, std::string snapshot)
    : state_(std::make_shared<State>()), timeout_secs_(timeout_secs) {
  state_->session = {endpoint,
                     use != Use::kRead,
                     timeout_secs,
                     connection.engine().NewScratchPath(),
                     connection.FetchValue("SELECT current_setting('TimeZone')"),
                     use == Use::kEngine,
                     std::move(snapshot)};
  const std::lock_guard lock(all_states_mutex);
  std::erase_if(all_states, [](const auto& state) { return state.expired(); });
  all_states.push_back(state_);
}

void DriverThread::Run(std::function<void(Driver&)> work, const RowSink::ChunkTaker& take) {
  State& state = *state_;
  const int64_t seconds = timeout_secs_;
  const auto deadline =
      seconds > 0 ? Clock::now() + std::chrono::seconds(seconds) : Clock::time_point::max();
  std::unique_lock lock(state.mutex);
  if (state.abandoned) throw JobError("the query was cancelled");
  state.working = true;
  std::thread(Work, state_, std::move(work)).detach();
  try {
    while (true) {
      state.changed.wait_until(lock, deadline,
                               [&] { return !state.working || !state.chunks.empty(); });
      if (state.working && Clock::now() >= deadline) {
        throw JobError(fmt::format("the query took longer than timeout_secs allows, which is {}",
                                   Counted(static_cast<uint64_t>(seconds), "second")),
                       "narrow the query, or raise timeout_secs");
      }
      if (!state.working && (state.failure || state.chunks.empty())) break;
      if (state.chunks.empty()) continue;
      auto [chunk, bytes] = std::move(state.chunks.front());
      state.chunks.pop_front();
      state.queued_bytes -= SizeOf(chunk, bytes);
      lock.unlock();
      state.changed.notify_all();
      take(std::move(chunk), bytes);
      lock.lock();
    }
  } catch (const std::exception&) {
    if (lock.owns_lock()) lock.unlock();
    Abandon(state_);
    throw;
  }
  if (state.failure)
    throw WithoutPassword(WithTlsAdvice(*state.failure, state), state.session.endpoint.password);
}

std::shared_ptr<const RowSink> DriverThread::Read(const std::string& query,
                                                  const std::optional<Since>& since,
                                                  int64_t max_rows, std::optional<uint64_t> wanted,
                                                  const Taker& take) {
  // Only the working thread calls this, and that thread keeps the state alive.
  const auto queue = [state = state_.get()](Chunk chunk, size_t bytes) {
    std::unique_lock lock(state->mutex);
    state->changed.wait(lock,
                        [&] { return state->abandoned || state->queued_bytes < kMostQueuedBytes; });
    if (state->abandoned) throw JobError("cancelled");
    state->queued_bytes += SizeOf(chunk, bytes);
    state->chunks.emplace_back(std::move(chunk), bytes);
    state->changed.notify_all();
  };
  const auto sink = std::make_shared<RowSink>(queue, max_rows, wanted);
  const auto read = [sink, query, since](Driver& driver) {
    try {
      driver.Read(query, since, *sink);
    } catch (const JobError&) {
      // The failure may be the sink's, of which the server knows nothing. A query that was refused
      // outright must not cost other loads their snapshot.
      if (!sink->columns().empty() || !driver.HoldsSnapshot()) driver.Cancel();
      throw;
    }
    sink->Flush();
  };
  struct Enough : std::exception {};
  try {
    Run(read, [&](const Chunk& chunk, size_t bytes) {
      if (!take(sink->columns(), chunk, bytes)) throw Enough();
    });
  } catch (const Enough&) {
    const std::lock_guard lock(state_->mutex);
    if (state_->working) throw JobError("the database did not stop the query");
  }
  return sink;
}

void CancelAllQueries() {
  const auto deadline = Clock::now() + std::chrono::milliseconds(700);
  const std::lock_guard lock(all_states_mutex);
  std::vector<std::future<void>> requests;
  for (const std::weak_ptr<State>& known : all_states) {
    if (const std::shared_ptr<State> state = known.lock()) requests.push_back(Cancel(state));
  }
  for (const std::future<void>& request : requests) request.wait_until(deadline);
}

}  // namespace weir::worker
