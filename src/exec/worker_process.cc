#include "exec/worker_process.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/cancellation.h"
#include "base/diagnostic.h"
#include "protocol/bytes.h"
#include "protocol/channel.h"
#include "sql/dialect_traits.h"

namespace weir::exec {
namespace {

const sql::Endpoint* EndpointOf(const protocol::Job& job) {
  if (const auto* load = std::get_if<protocol::LoadJob>(&job)) return &load->endpoint;
  if (const auto* write = std::get_if<protocol::WriteTableJob>(&job)) return &write->endpoint;
  if (const auto* node = std::get_if<protocol::ClusterNodeJob>(&job))
    return &node->cluster.endpoint;
  if (const auto* tables = std::get_if<protocol::ClusterTablesJob>(&job))
    return &tables->cluster.endpoint;
  const auto* catalog = std::get_if<protocol::CatalogJob>(&job);
  return catalog != nullptr ? &catalog->endpoint : nullptr;
}

bool Fetches(const protocol::Job& job) {
  return EndpointOf(job) != nullptr || std::holds_alternative<protocol::ListJob>(job) ||
         std::holds_alternative<protocol::FetchJob>(job) ||
         std::holds_alternative<protocol::UploadJob>(job);
}

protocol::Settings ForFetcher(protocol::Settings settings, const protocol::Job& job,
                              uint64_t number) {
  settings.scratch += fmt::format("/fetcher-{}", number);
  protocol::Confinement& confinement = settings.confinement.value();
  confinement.is_fetcher = true;
  confinement.programs.clear();
  if (const auto* write = std::get_if<protocol::WriteTableJob>(&job);
      write && !write->witness.empty())
    confinement.writable.push_back(FolderOf(write->witness));
  const sql::Endpoint* endpoint = EndpointOf(job);
  confinement.network = endpoint == nullptr || !sql::TraitsOf(endpoint->dialect).IsFile();
  if (!confinement.network) {
    // Its journal is beside it.
    (std::holds_alternative<protocol::WriteTableJob>(job) ? confinement.writable
                                                          : confinement.readable)
        .push_back(FolderOf(endpoint->database));
  } else if (endpoint != nullptr && !endpoint->tls_ca.empty()) {
    confinement.readable.push_back(endpoint->tls_ca);
  }
  return settings;
}

ChildProcess::Inherits InheritanceOf(const protocol::Settings& settings) {
  using enum ChildProcess::Inherits;
  if (!settings.confinement) return kEnvironment;
  return settings.confinement->network ? kProxies : kNothing;
}

std::unique_ptr<ChildProcess> StartWorkerProgram(const protocol::Settings& settings) {
  std::vector<std::string> variables;
  // DuckDB writes whole buffers to its file, with whatever their unused bytes held before.
  if (settings.is_publisher) variables.emplace_back("DUCKDB_JE_MALLOC_CONF=zero:true");
  return std::make_unique<ChildProcess>(ProgramFolder() + "/weir-worker", InheritanceOf(settings),
                                        std::move(variables));
}

}  // namespace

Worker::Process::Process(const protocol::Settings& settings, std::unique_ptr<ChildProcess> started)
    : child(started ? std::move(started) : StartWorkerProgram(settings)) {
  protocol::Send(child->socket(), protocol::Request{0, settings});
}

Worker::Worker(protocol::Settings settings, std::unique_ptr<ChildProcess> started)
    : settings_(std::move(settings)) {
  if (started) processes_.emplace_back(settings_, std::move(started));
}

std::unique_ptr<ChildProcess> Worker::StartProgram() {
  return StartWorkerProgram({});
}

Worker::~Worker() {
  Stop();
  try {
    if (last_id_ > 0 || settings_.confinement) RemoveTree(settings_.scratch);
  } catch (const Error&) {
    // It is only spilled data, in a folder for temporary files.
  }
}

Worker::Process& Worker::Main() {
  const auto main = std::ranges::find(processes_, false, &Process::is_fetcher);
  return main != processes_.end() ? *main : processes_.emplace_back(settings_);
}

Worker::Process* Worker::ProcessFor(const protocol::Job& job) {
  if (!settings_.confinement || !Fetches(job)) return &Main();
  const auto* load = std::get_if<protocol::LoadJob>(&job);
  const std::string login =
      load != nullptr ? protocol::BytesOf(protocol::CatalogJob{load->endpoint}) : "";
  for (Process& process : processes_) {
    if (load != nullptr && process.file == load->path)
      return process.login == login ? &process : nullptr;
    if (load != nullptr && process.snapshots.contains(load->snapshot.name)) return &process;
  }
  Process& fetcher = processes_.emplace_back(ForFetcher(settings_, job, ++last_id_));
  fetcher.is_fetcher = true;
  fetcher.file = load != nullptr ? load->path : "";
  fetcher.login = login;
  return &fetcher;
}

void Worker::Dispatch() {
  for (protocol::Request& request : std::exchange(undispatched_, {})) {
    Process* process = ProcessFor(request.job);
    if (process == nullptr) {
      undispatched_.push_back(std::move(request));
      continue;
    }
    process->used_database |= std::holds_alternative<protocol::LoadJob>(request.job) ||
                              std::holds_alternative<protocol::WriteTableJob>(request.job) ||
                              std::holds_alternative<protocol::ClusterNodeJob>(request.job);
    if (auto* load = std::get_if<protocol::LoadJob>(&request.job);
        load && !load->snapshot.name.empty())
      process->snapshots.insert(load->snapshot.name);
    process->unfinished.insert(request.id);
    // A process that cannot be sent to is found dead at the next read.
    Send(process->child->socket(), request);
  }
}

uint64_t Worker::Submit(protocol::Job job, bool runs_aside) {
  const uint64_t id = ++last_id_;
  undispatched_.push_back({id, std::move(job), runs_aside});
  Dispatch();
  return id;
}

void Worker::ReadReply(std::chrono::milliseconds timeout) {
  std::vector<int> sockets;
  for (const Process& process : processes_) sockets.push_back(process.child->socket().descriptor());
  const std::optional<size_t> ready = WaitToReadAny(sockets, timeout);
  if (!ready) return;
  const auto process = std::next(processes_.begin(), static_cast<ptrdiff_t>(*ready));
  constexpr uint64_t kMostIfConfined = uint64_t{64} << 20U;  // This memory is every user's.
  std::optional<protocol::Reply> reply = protocol::ReceiveReply(
      process->child->socket(), settings_.confinement ? kMostIfConfined : UINT64_MAX);
  if (!reply) {
    const protocol::Failure death{
        .message = "the worker process died (" + process->child->Stop() + ")",
        .hint = settings_.confinement ? settings_.confinement->death_hint
                                      : "if the system ran out of memory, set a lower memory_limit",
        .out_of_memory = true};
    for (const uint64_t id : process->unfinished) replies_.push_back({id, death});
  } else if (reply->id == 0) {
    throw Error::Refused(std::get<protocol::Failure>(reply->body).message);
  } else {
    if (reply->IsFinal()) process->unfinished.erase(reply->id);
    if (auto* failure = std::get_if<protocol::Failure>(&reply->body);
        failure != nullptr && failure->out_of_memory && settings_.confinement) {
      failure->hint = settings_.confinement->memory_hint;
    }
    replies_.push_back(std::move(*reply));
    if (!process->IsDone()) return;
  }
  processes_.erase(process);
  Dispatch();
}

std::optional<protocol::Reply> Worker::Receive(std::chrono::milliseconds timeout) {
  if (replies_.empty()) ReadReply(timeout);
  if (replies_.empty()) return std::nullopt;
  protocol::Reply reply = std::move(replies_.front());
  replies_.pop_front();
  return reply;
}

protocol::Reply Worker::Call(protocol::Job job, const std::function<void(Rows)>& on_rows) {
  const uint64_t id = Submit(std::move(job));
  while (true) {
    const auto found = std::ranges::find(replies_, id, &protocol::Reply::id);
    if (found == replies_.end()) {
      ReadReply(std::chrono::milliseconds(100));
      continue;
    }
    protocol::Reply reply = std::move(*found);
    replies_.erase(found);
    if (reply.IsFinal()) return reply;
    if (Rows* rows = std::get_if<Rows>(&reply.body)) on_rows(std::move(*rows));
  }
}

void Worker::EndSnapshot(const std::string& name) {
  for (Process& process : processes_) {
    if (process.snapshots.erase(name) > 0)
      protocol::Send(process.child->socket(),
                     protocol::Request{++last_id_, protocol::EndSnapshotJob{name}});
  }
  processes_.remove_if([](const Process& process) { return process.IsDone(); });
  Dispatch();
}

bool Worker::HasEnded() const {
  return !processes_.empty() && WaitToRead(processes_.front().child->socket().descriptor(), {});
}

bool Worker::IsClean() const {
  return replies_.empty() && std::ranges::all_of(processes_, [](const Process& process) {
           return process.unfinished.empty() && !process.used_database;
         });
}

void Worker::Stop() {
  for (const Process& process : processes_) {
    if (process.used_database && !process.unfinished.empty())
      process.child->Dismiss(std::chrono::milliseconds(800));
  }
  processes_.clear();
  undispatched_.clear();
}

}  // namespace weir::exec
