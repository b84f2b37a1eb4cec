#include "worker/drivers/bigquery/bigquery_api.h"

#include <fmt/core.h>

#include <thread>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/hex.h"
#include "base/text.h"
#include "worker/drivers/driver.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;
using Milliseconds = std::chrono::milliseconds;

constexpr uint16_t kHttpPort = 80;
constexpr uint16_t kHttpsPort = 443;
constexpr long kReplySeconds = 120;
constexpr int kBigQueryTries = 5;
constexpr long kResumeIncomplete = 308;
constexpr long kUnauthorized = 401;
constexpr long kHttpConflict = 409;
constexpr const char* kJsonType = "Content-Type: application/json; charset=utf-8";

std::string TextAt(const Json& json, const char* pointer) {
  const Json::json_pointer at(pointer);
  return json.is_object() && json.contains(at) && json[at].is_string() ? json[at].get<std::string>()
                                                                       : "";
}

bool MayPass(const std::string& reason) {
  return IsOneOf(reason,
                 "backendError internalError rateLimitExceeded jobBackendError jobInternalError "
                 "jobRateLimitExceeded");
}

void Pause(int tries) {
  std::this_thread::sleep_for(Milliseconds(100 << tries));
}

std::string HintFor(const std::string& reason, const std::string& email) {
  return reason == "accessDenied" ? "Weir is signed in as " + email : "";
}

void ThrowIfFailed(const Json& job, const std::string& email) {
  if (!job.at("status").contains("errorResult")) return;
  const Json& error = job["status"]["errorResult"];
  throw JobError(error.value("message", "the job failed"),
                 HintFor(error.value("reason", ""), email));
}

}  // namespace

std::string NewBigQueryName() {
  return "weir_" + RandomHex(32);
}

std::string LocationQuery(const Json& reference) {
  const std::string location = reference.value("location", "");
  return location.empty() ? "?prettyPrint=false"
                          : "?prettyPrint=false&location=" + PercentEncode(location);
}

BigQueryApi::BigQueryApi(const sql::Endpoint& endpoint)
    : server_{.host = endpoint.host,
              .port = endpoint.port,
              .tls = endpoint.tls,
              .tls_ca = endpoint.tls_ca},
      project_(endpoint.database.substr(0, endpoint.database.find('/'))),
      account_(endpoint),
      http_(server_, kHttpPort, kHttpsPort) {
  Authorization(true);
}

BigQueryApi::Reply BigQueryApi::Exchange(DatabaseHttp& http,
                                         const DatabaseHttp::Request& request) const {
  const Stopwatch stopwatch;
  for (int tries = 1;; ++tries) {
    const std::string body = http.Fetch(request);
    Reply reply{http.status(), Json::parse(body, nullptr, false)};
    const bool is_broken = !http.failure().empty();
    const bool may_pass = is_broken || reply.status == 408 || reply.status == 429 ||
                          (reply.status >= 500 && reply.status != 501) ||
                          MayPass(TextAt(reply.body, "/error/errors/0/reason"));
    const bool is_late = stopwatch.Milliseconds() >= request.seconds * 1000;
    if (may_pass && tries < kBigQueryTries && !cancelled_ && !is_late) {
      Pause(tries);
      continue;
    }
    if (is_broken) throw JobError(http.failure());
    return reply;
  }
}

std::string BigQueryApi::Authorization(bool renew) {
  if (!renew && UnixMilliseconds() < renew_at_) return authorization_;
  DatabaseHttp http(account_.token_server(), kHttpPort, kHttpsPort);
  const Reply reply = Exchange(http, account_.TokenRequest());
  const std::string token = TextAt(reply.body, "/access_token");
  if (reply.status != 200 || token.empty()) {
    const std::string cause = TextAt(reply.body, "/error_description");
    throw JobError(fmt::format("cannot sign in as {}: {}", account_.email(),
                               cause.empty() ? fmt::format("HTTP status {}", reply.status) : cause),
                   "check that the key is still active, and that this machine's clock is right");
  }
  renew_at_ = UnixMilliseconds() + reply.body.value("expires_in", int64_t{0}) * 1000 / 2;
  const std::lock_guard lock(mutex_);
  return authorization_ = "Authorization: Bearer " + token;
}

BigQueryApi::Reply BigQueryApi::Send(DatabaseHttp::Request request, long expected) {
  request.seconds = kReplySeconds;
  request.headers.push_back(Authorization(false));
  Reply reply = Exchange(http_, request);
  if (reply.status == kUnauthorized) {
    request.headers.back() = Authorization(true);
    reply = Exchange(http_, request);
  }
  if (reply.status / 100 == 2 || reply.status == expected) return reply;
  const std::string message = TextAt(reply.body, "/error/message");
  throw JobError(message.empty()
                     ? fmt::format("the server answered with HTTP status {}", reply.status)
                     : message,
                 HintFor(TextAt(reply.body, "/error/errors/0/reason"), account_.email()));
}

std::string BigQueryApi::Root() const {
  return "/bigquery/v2/projects/" + PercentEncode(project_);
}

Json BigQueryApi::Get(const std::string& path) {
  Reply reply = Send({"GET", Root() + path});
  if (!reply.body.is_object()) throw JobError("the server's reply is not BigQuery's");
  return std::move(reply.body);
}

Json BigQueryApi::Create(const std::string& path, const Json& resource) {
  Reply reply = Send({"POST", Root() + path, resource.dump(), {kJsonType}}, kHttpConflict);
  return reply.status == kHttpConflict ? Json() : std::move(reply.body);
}

void BigQueryApi::TryToDelete(const std::string& path) {
  try {
    Send({"DELETE", Root() + path});
  } catch (const JobError&) {
    // What Weir deletes also expires.
  }
}

Json BigQueryApi::DryRun(Json configuration, const std::string& location) {
  configuration["dryRun"] = true;
  Json job = {{"configuration", configuration}, {"jobReference", {{"projectId", project_}}}};
  if (!location.empty()) job["jobReference"]["location"] = location;
  job = Create("/jobs", job);
  ThrowIfFailed(job, account_.email());
  return job;
}

Json BigQueryApi::NewJob(const Json& configuration, const std::string& location) {
  ThrowIfCancelled();
  const std::string id = NewBigQueryName();
  Json reference = {{"projectId", project_}, {"jobId", id}};
  if (!location.empty()) reference["location"] = location;
  const std::lock_guard lock(mutex_);
  cancel_path_ = fmt::format("{}/jobs/{}/cancel{}", Root(), id, LocationQuery(reference));
  return {{"configuration", configuration}, {"jobReference", reference}};
}

Json BigQueryApi::Await(const Json& reference) {
  const std::string path =
      "/jobs/" + PercentEncode(reference.at("jobId").get<std::string>()) + LocationQuery(reference);
  for (Milliseconds wait(20);; wait = std::min(wait * 3 / 2, Milliseconds(1000))) {
    ThrowIfCancelled();
    Json job = Get(path);
    if (job.at("status").at("state") == "DONE") {
      const std::lock_guard lock(mutex_);
      cancel_path_.clear();
      return job;
    }
    std::this_thread::sleep_for(wait);
  }
}

Json BigQueryApi::Run(const Json& configuration, const std::string& location) {
  constexpr int kRuns = 3;
  for (int runs = 1;; ++runs) {
    Json job = NewJob(configuration, location);
    const std::string id = job["jobReference"]["jobId"];
    try {
      const Json started = Create("/jobs", job);
      job = Await((started.is_null() ? job : started).at("jobReference"));
    } catch (const JobError& error) {
      StopJob();
      if (!error.failure().hint.empty()) throw;
      throw JobError(error.what(), "the project's job history tells whether " + id + " ran");
    }
    // A job that failed has changed nothing.
    if (runs == kRuns || !MayPass(TextAt(job, "/status/errorResult/reason"))) {
      ThrowIfFailed(job, account_.email());
      return job;
    }
    Pause(runs);
  }
}

// A resumable upload. The server skips the bytes of a repeated piece that it has already.
void BigQueryApi::Load(const Json& configuration, const std::string& location,
                       const Content& content) {
  constexpr size_t kPiece = 8U << 20U;  // A multiple of 256 KB.
  std::string session;
  std::string pending;
  size_t sent = 0;
  const auto put = [&](size_t size, const std::string& total) {
    ThrowIfCancelled();
    if (session.empty()) {
      Send({"POST",
            "/upload" + Root() + "/jobs?uploadType=resumable",
            NewJob(configuration, location).dump(),
            {kJsonType, "X-Upload-Content-Type: application/octet-stream"}});
      // Only the link's path is followed, so that the token goes to no other server.
      const std::string link = http_.Header("Location");
      session = link.substr(std::min(link.find("/upload/"), link.size()));
      if (session.empty()) throw JobError("the server's link for the upload is not BigQuery's");
    }
    Reply reply =
        Send({"PUT",
              session,
              pending.substr(0, size),
              {"Content-Type: application/octet-stream",
               fmt::format("Content-Range: bytes {}-{}/{}", sent, sent + size - 1, total)}},
             kResumeIncomplete);
    size_t kept = size;
    if (reply.status == kResumeIncomplete) {
      const std::string range = http_.Header("Range");  // bytes=0-LAST
      kept = range.empty() ? 0 : std::stoull(range.substr(range.find('-') + 1)) + 1 - sent;
    }
    if (kept == 0 || kept > size) throw JobError("the server did not take the uploaded rows");
    pending.erase(0, kept);
    sent += kept;
    return std::move(reply.body);
  };
  content([&](std::string_view bytes) {
    pending += bytes;
    while (pending.size() > kPiece) put(kPiece, "*");
  });
  if (pending.empty()) return;
  Json job;
  while (!pending.empty()) job = put(pending.size(), std::to_string(sent + pending.size()));
  ThrowIfFailed(Await(job.at("jobReference")), account_.email());
}

void BigQueryApi::Cancel() {
  cancelled_ = true;
  StopJob();
}

void BigQueryApi::ThrowIfCancelled() const {
  if (cancelled_) throw JobError("the query was cancelled");
}

void BigQueryApi::StopJob() {
  std::unique_lock lock(mutex_);
  const DatabaseHttp::Request request{
      "POST", cancel_path_, "", {authorization_, "Content-Length: 0"}, kConnectSeconds};
  lock.unlock();
  try {
    if (!request.path.empty()) DatabaseHttp(server_, kHttpPort, kHttpsPort).Fetch(request);
  } catch (const JobError&) {
    // The job's own time limit is left to end it.
  }
}

}  // namespace weir::worker
