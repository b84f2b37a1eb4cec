#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>

#include "base/cancellation.h"
#include "worker/drivers/bigquery/bigquery_login.h"

namespace weir::worker {

// `weir_` and 128 random bits: for a job or a table.
std::string NewBigQueryName();

// BigQuery's REST interface for one project, signed in. A request that fails for a passing reason
// is sent again, so each must be safe to repeat: a job has an id of Weir's, and so runs once.
// Methods throw JobError, or Json::exception for a reply that is not BigQuery's.
class BigQueryApi {
 public:
  using Json = nlohmann::json;
  // Gives its bytes in pieces.
  using Content = std::function<void(const std::function<void(std::string_view)>&)>;

  explicit BigQueryApi(const sql::Endpoint& endpoint);

  const std::string& project() const { return project_; }

  // A `path` starts after the project.
  Json Get(const std::string& path);
  // Of a resource with a new name. Null when an earlier try turns out to have made it.
  Json Create(const std::string& path, const Json& resource);
  // Does not throw.
  void TryToDelete(const std::string& path);

  // An empty `location` leaves it to the server. These return the job, which has succeeded.
  Json DryRun(Json configuration, const std::string& location);
  Json Run(const Json& configuration, const std::string& location);
  // No job runs for empty content.
  void Load(const Json& configuration, const std::string& location, const Content& content);

  // From any thread: asks the server to stop the job that runs, and lets no other start.
  void Cancel();
  void ThrowIfCancelled() const;

 private:
  struct Reply {
    long status = 0;
    Json body;
  };

  Reply Exchange(DatabaseHttp& http, const DatabaseHttp::Request& request) const;
  std::string Authorization(bool renew);
  // Throws for an error, other than the status `expected`.
  Reply Send(DatabaseHttp::Request request, long expected = 0);
  std::string Root() const;
  Json NewJob(const Json& configuration, const std::string& location);
  Json Await(const Json& reference);
  void StopJob();

  const sql::Endpoint server_;  // Without the key, which libcurl would send as a password.
  const std::string project_;
  const ServiceAccount account_;
  DatabaseHttp http_;
  int64_t renew_at_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;  // For the rest, which Cancel reads.
  std::string authorization_;
  std::string cancel_path_;  // Of the job that runs.
};

// The query string that says where the job of this reference is.
std::string LocationQuery(const nlohmann::json& reference);

}  // namespace weir::worker
