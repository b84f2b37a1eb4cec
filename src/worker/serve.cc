#include "worker/serve.h"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "base/diagnostic.h"
#include "protocol/channel.h"
#include "worker/formats/published_file.h"
#include "worker/jobs.h"
#include "worker/macros.h"
#include "worker/remote/transfers.h"
#include "worker/sandbox/sandbox.h"
#include "worker/tables/driver_thread.h"
#include "worker/tables/snapshots.h"

namespace weir::worker {
namespace {

bool RunsUsersSql(const protocol::Job& job) {
  return std::holds_alternative<protocol::NodeJob>(job) ||
         std::holds_alternative<protocol::BindJob>(job) ||
         std::holds_alternative<protocol::QueryJob>(job);
}

// One thread only reads requests, so the other end can always send; the rest run them.
class Server {
 public:
  Server(const File& socket, const protocol::Settings& settings)
      : socket_(socket), engine_(settings), macros_(settings.macros) {
    for (uint32_t i = 0; i < settings.parallel_jobs; ++i) {
      threads_.emplace_back([this] {
        while (true) Answer(Take());
      });
    }
  }

  [[noreturn]] void ReadRequests() {
    while (std::optional<protocol::Request> request = protocol::ReceiveRequest(socket_)) {
      if (const auto* end = std::get_if<protocol::EndSnapshotJob>(&request->job)) {
        EndSnapshot(end->name);
        continue;
      }
      if (request->runs_aside) {
        std::thread([this, aside = std::move(*request)] { Answer(aside); }).detach();
        continue;
      }
      const std::lock_guard lock(queue_mutex_);
      queue_.push_back(std::move(*request));
      queued_.notify_one();
    }
    CancelAllQueries();  // Nobody is left to want what still runs.
    std::_Exit(0);
  }

 private:
  protocol::Request Take() {
    std::unique_lock lock(queue_mutex_);
    queued_.wait(lock, [this] { return !queue_.empty(); });
    protocol::Request request = std::move(queue_.front());
    queue_.pop_front();
    return request;
  }

  void Tell(const protocol::Reply& reply) {
    const std::lock_guard lock(socket_mutex_);
    protocol::Send(socket_, reply);
  }

  protocol::Reply::Body Run(const protocol::Request& request) {
    const protocol::Job& job = request.job;
    if (const auto* list = std::get_if<protocol::ListJob>(&job)) return RunListJob(*list);
    Connection connection(engine_);
    if (const auto* parse = std::get_if<protocol::ParseJob>(&job))
      return RunParseJob(connection, *parse);
    if (std::holds_alternative<protocol::MacroJob>(job))
      Tell({request.id, macros_.Check(connection)});
    if (RunsUsersSql(job)) macros_.Create(connection);
    if (const auto* node = std::get_if<protocol::NodeJob>(&job))
      return RunNodeJob(connection, *node, [&](protocol::FinishedPart part) {
        Tell({request.id, std::move(part)});
      });
    if (const auto* bind = std::get_if<protocol::BindJob>(&job))
      return RunBindJob(connection, *bind);
    if (const auto* load = std::get_if<protocol::LoadJob>(&job))
      return RunLoadJob(connection, *load);
    if (const auto* write = std::get_if<protocol::WriteTableJob>(&job))
      return RunWriteTableJob(connection, *write);
    if (const auto* catalog = std::get_if<protocol::CatalogJob>(&job))
      return RunCatalogJob(connection, *catalog);
    if (const auto* node = std::get_if<protocol::ClusterNodeJob>(&job))
      return RunClusterNodeJob(connection, *node);
    if (const auto* tables = std::get_if<protocol::ClusterTablesJob>(&job))
      return RunClusterTablesJob(connection, *tables);
    if (const auto* publish = std::get_if<protocol::PublishJob>(&job))
      return RunPublishJob(connection, *publish);
    if (const auto* read = std::get_if<protocol::ReadManifestJob>(&job))
      return ReadManifest(connection, read->path);
    if (const auto* query = std::get_if<protocol::QueryJob>(&job)) {
      RunQueryJob(connection, *query, [&](Rows rows) { Tell({request.id, std::move(rows)}); });
    }
    if (const auto* fetch = std::get_if<protocol::FetchJob>(&job)) RunFetchJob(*fetch);
    if (const auto* upload = std::get_if<protocol::UploadJob>(&job)) RunUploadJob(*upload);
    if (const auto* carry = std::get_if<protocol::CarryOverJob>(&job))
      RunCarryOverJob(connection, *carry);
    if (const auto* seal = std::get_if<protocol::SealJob>(&job)) {
      WriteManifest(connection, seal->path, seal->manifest);
      connection.CloseSharedFile(seal->path);
    }
    return protocol::Finished();
  }

  void Answer(const protocol::Request& request) {
    protocol::Reply reply{.id = request.id};
    try {
      reply.body = Run(request);
    } catch (const JobError& error) {
      reply.body = error.failure();
    } catch (const std::exception& error) {
      reply.body = protocol::Failure{.message = error.what()};
    }
    Tell(reply);
  }

  const File& socket_;
  Engine engine_;
  Macros macros_;
  std::mutex socket_mutex_;
  std::mutex queue_mutex_;
  std::condition_variable queued_;
  std::deque<protocol::Request> queue_;
  std::vector<std::thread> threads_;
};

}  // namespace

void Serve(const File& socket) {
  std::optional<Server> server;
  try {
    std::signal(SIGPIPE, SIG_IGN);  // A database that hangs up is an error of one job.
    const protocol::Settings settings =
        std::get<protocol::Settings>(protocol::ReceiveRequest(socket).value().job);
    if (chdir(settings.resources.c_str()) != 0) throw Error::System("enter " + settings.resources);
    if (std::optional<protocol::Confinement> confinement = settings.confinement) {
      confinement->writable.push_back(settings.scratch);
      Confine(*confinement);
    }
    server.emplace(socket, settings).ReadRequests();
  } catch (const std::exception& error) {
    protocol::Send(socket, protocol::Reply{0, protocol::Failure{.message = error.what()}});
  }
  std::_Exit(1);
}

}  // namespace weir::worker
