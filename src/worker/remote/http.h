#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/percent.h"
#include "protocol/jobs.h"
#include "sql/endpoint.h"

namespace weir::worker {

using CurlHandle = std::unique_ptr<void, void (*)(void*)>;
CurlHandle NewCurlHandle();

struct HttpRequest {
  enum class Method { kHead, kGet, kPut };

  Method method = Method::kGet;
  std::string url;
  std::string name;  // What messages call it; never the URL, which may hold a token.
  std::string file;  // Where a GET's body goes, or a PUT's comes from. Empty: into the response.
};

struct HttpResponse {
  long status = 0;
  std::string etag;
  std::string body;
};

// One libcurl handle, so that requests share a connection. With a bucket's keys it signs them.
class HttpClient {
 public:
  explicit HttpClient(protocol::Bucket bucket);

  // Tries again after a broken connection, a 408, a 429 or a server error. Throws JobError when
  // no response came at all.
  HttpResponse Send(const HttpRequest& request);

 private:
  int TryOnce(const HttpRequest& request, HttpResponse& response);

  protocol::Bucket bucket_;
  CurlHandle curl_;
};

// Turns `tls: prefer` into require if the server has TLS, on the endpoint's port or else on
// `secure_port`, and into disable if not. It sends no login.
sql::Endpoint WithPreferenceSettled(sql::Endpoint endpoint, uint16_t secure_port);

// A database's HTTP interface, with its login and TLS. A reply is read in pieces, as the reader is
// ready for them. Redirects are not followed, so the login reaches no other server.
class DatabaseHttp {
 public:
  struct Request {
    const char* method = "POST";
    std::string path;  // With its query, encoded.
    std::string body;
    std::vector<std::string> headers;
    long seconds = 0;  // For the whole reply; 0 for no limit.
  };

  // The ports are the usual ones without and with TLS. Once `stop` is set, reading throws.
  DatabaseHttp(const sql::Endpoint& endpoint, uint16_t plain_port, uint16_t secure_port,
               const std::atomic<bool>* stop = nullptr);
  DatabaseHttp(const DatabaseHttp&) = delete;
  DatabaseHttp& operator=(const DatabaseHttp&) = delete;
  ~DatabaseHttp();

  // A later request shares the connection, and is sent twice if that turns out to be closed.
  void Start(Request request);
  // Appends more of the reply's body. False at its end, after which `failure` must be looked at.
  bool Read(std::string& body);
  // Start, and Read to the end.
  std::string Fetch(Request request);

  // Why the reply did not come, or not whole; empty if it did.
  const std::string& failure() const { return failure_; }
  long status() const;
  std::string Header(const char* name) const;
  // What Retry-After asks for, as a number or a date; 0 without it.
  std::chrono::seconds RetryAfter() const;

 private:
  std::string origin_;
  const std::atomic<bool>* stop_;
  Request request_;
  std::shared_ptr<void> headers_;
  std::string received_;
  std::string detail_;
  std::string failure_;
  bool ended_ = true;
  CurlHandle curl_;
  CurlHandle multi_;
};

}  // namespace weir::worker
