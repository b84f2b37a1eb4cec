#include "worker/remote/http.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/text.h"
#include "worker/duck/connection.h"

namespace weir::worker {
namespace {

constexpr int kHttpTries = 4;
constexpr long kStalledSeconds = 30;
constexpr size_t kLongestBody = 16U << 20U;

size_t AppendBody(char* bytes, size_t /*one*/, size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  text.append(bytes, size);
  return text.size() > kLongestBody ? 0 : size;
}

size_t AppendAll(char* bytes, size_t /*one*/, size_t size, void* body) {
  static_cast<std::string*>(body)->append(bytes, size);
  return size;
}

bool IsTransient(CURLcode code, long status) {
  if (code == CURLE_OK) return status == 408 || status == 429 || (status >= 500 && status != 501);
  return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
         code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR ||
         code == CURLE_RECV_ERROR || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
}

std::string OriginOf(const sql::Endpoint& endpoint, bool is_secure, uint16_t usual_port) {
  const std::string host = ReplaceAll(PercentEncode(endpoint.host), "%3A", ":");
  return fmt::format("{}://{}:{}", is_secure ? "https" : "http",
                     Contains(host, ':') ? "[" + host + "]" : host,
                     endpoint.port != 0 ? endpoint.port : usual_port);
}

}  // namespace

CurlHandle NewCurlHandle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* curl = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (curl == nullptr) throw JobError("cannot start libcurl");
  return {curl, curl_easy_cleanup};
}

HttpClient::HttpClient(protocol::Bucket bucket)
    : bucket_(std::move(bucket)), curl_(NewCurlHandle()) {}

int HttpClient::TryOnce(const HttpRequest& request, HttpResponse& response) {
  CURL* curl = curl_.get();
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl, option, value); };
  curl_easy_reset(curl);
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_REDIR_PROTOCOLS_STR, request.url.starts_with("https") ? "https" : "http,https");
  set(CURLOPT_FOLLOWLOCATION, bucket_.endpoint.empty() ? 1L : 0L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_USERAGENT, "weir");
  set(CURLOPT_CONNECTTIMEOUT, kStalledSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kStalledSeconds);

  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
  if (!bucket_.key_id.empty()) {
    set(CURLOPT_AWS_SIGV4, ("aws:amz:" + bucket_.region + ":s3").c_str());
    set(CURLOPT_USERNAME, bucket_.key_id.c_str());
    set(CURLOPT_PASSWORD, bucket_.secret.c_str());
    // S3 requires this header, and libcurl before 8.0 does not add it.
    headers.reset(curl_slist_append(nullptr, "x-amz-content-sha256: UNSIGNED-PAYLOAD"));
    if (!bucket_.session_token.empty()) {
      curl_slist_append(headers.get(), ("x-amz-security-token: " + bucket_.session_token).c_str());
    }
    set(CURLOPT_HTTPHEADER, headers.get());
  }

  const bool is_put = request.method == HttpRequest::Method::kPut;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      request.file.empty() ? nullptr : std::fopen(request.file.c_str(), is_put ? "rbe" : "wbe"),
      std::fclose);
  if (!file && !request.file.empty()) throw Error::System("open " + request.file);
  if (file && !is_put) {
    set(CURLOPT_WRITEDATA, file.get());
  } else {
    set(CURLOPT_WRITEFUNCTION, AppendBody);
    set(CURLOPT_WRITEDATA, &response.body);
  }
  if (request.method == HttpRequest::Method::kHead) set(CURLOPT_NOBODY, 1L);
  if (is_put) {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_READDATA, file.get());
    set(CURLOPT_INFILESIZE_LARGE,
        static_cast<curl_off_t>(StatFile(request.file).value_or(FileStatus()).size));
  }

  const CURLcode code = curl_easy_perform(curl);
  if (file && !is_put && std::fflush(file.get()) != 0) throw Error::System("write " + request.file);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  curl_header* etag = nullptr;
  if (curl_easy_header(curl, "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK)
    response.etag = etag->value;
  return code;
}

HttpResponse HttpClient::Send(const HttpRequest& request) {
  constexpr curl_off_t kLongestWaitSeconds = 30;
  for (int tries = 1;; ++tries) {
    HttpResponse response;
    const auto code = static_cast<CURLcode>(TryOnce(request, response));
    if (tries == kHttpTries || !IsTransient(code, response.status)) {
      if (code == CURLE_OK) return response;
      throw JobError(fmt::format("cannot reach {}: {}{}", request.name, curl_easy_strerror(code),
                                 tries > 1 ? fmt::format(" (tried {} times)", tries) : ""));
    }
    curl_off_t asked = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &asked);
    std::this_thread::sleep_for(std::max<std::chrono::milliseconds>(
        std::chrono::milliseconds(100 << tries),
        std::chrono::seconds(std::min(asked, kLongestWaitSeconds))));
  }
}

sql::Endpoint WithPreferenceSettled(sql::Endpoint endpoint, uint16_t secure_port) {
  constexpr long kHandshakeSeconds = 5;
  if (endpoint.tls != sql::Tls::kPrefer) return endpoint;
  const CurlHandle curl = NewCurlHandle();
  const auto set = [&](CURLoption name, auto value) { curl_easy_setopt(curl.get(), name, value); };
  set(CURLOPT_URL, OriginOf(endpoint, true, secure_port).c_str());
  set(CURLOPT_CONNECT_ONLY, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kHandshakeSeconds);
  set(CURLOPT_SSL_VERIFYPEER, 0L);
  set(CURLOPT_SSL_VERIFYHOST, 0L);
  endpoint.tls =
      curl_easy_perform(curl.get()) == CURLE_OK ? sql::Tls::kRequire : sql::Tls::kDisable;
  return endpoint;
}

DatabaseHttp::DatabaseHttp(const sql::Endpoint& endpoint, uint16_t plain_port, uint16_t secure_port,
                           const std::atomic<bool>* stop)
    : stop_(stop),
      detail_(CURL_ERROR_SIZE, '\0'),
      curl_(NewCurlHandle()),
      multi_(curl_multi_init(), [](void* multi) { curl_multi_cleanup(multi); }) {
  if (!multi_) throw JobError("cannot start libcurl");
  const bool is_secure = endpoint.tls >= sql::Tls::kRequire;
  origin_ = OriginOf(endpoint, is_secure, is_secure ? secure_port : plain_port);
  const auto set = [&](CURLoption name, auto value) { curl_easy_setopt(curl_.get(), name, value); };
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_USERAGENT, "weir");
  set(CURLOPT_CONNECTTIMEOUT, kStalledSeconds);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_WRITEFUNCTION, AppendAll);
  set(CURLOPT_WRITEDATA, &received_);
  set(CURLOPT_USERNAME, endpoint.user.c_str());
  set(CURLOPT_PASSWORD, endpoint.password.c_str());
  if (endpoint.tls != sql::Tls::kVerify) {
    set(CURLOPT_SSL_VERIFYPEER, 0L);
    set(CURLOPT_SSL_VERIFYHOST, 0L);
  } else if (!endpoint.tls_ca.empty()) {
    set(CURLOPT_CAINFO, endpoint.tls_ca.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));  // Not the system's as well.
  }
}

DatabaseHttp::~DatabaseHttp() {
  curl_multi_remove_handle(multi_.get(), curl_.get());
}

void DatabaseHttp::Start(Request request) {
  curl_multi_remove_handle(multi_.get(), curl_.get());
  request_ = std::move(request);
  curl_slist* headers = curl_slist_append(nullptr, "Expect:");
  headers_.reset(headers, curl_slist_free_all);
  const auto is_type = [](const std::string& header) { return header.starts_with("Content-Type"); };
  if (std::ranges::none_of(request_.headers, is_type))
    curl_slist_append(headers, "Content-Type: text/plain; charset=utf-8");
  for (const std::string& header : request_.headers) {
    if (std::ranges::any_of(header, [](unsigned char c) { return c < ' '; })) {
      throw JobError("a name in the URL has a control character");
    }
    curl_slist_append(headers, header.c_str());
  }
  const auto set = [&](CURLoption name, auto value) { curl_easy_setopt(curl_.get(), name, value); };
  set(CURLOPT_URL, (origin_ + request_.path).c_str());
  set(CURLOPT_HTTPHEADER, headers);
  set(CURLOPT_TIMEOUT, request_.seconds);
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
  set(CURLOPT_POSTFIELDS, request_.body.data());
  if (request_.body.empty()) set(CURLOPT_HTTPGET, 1L);
  set(CURLOPT_CUSTOMREQUEST, request_.method);
  received_.clear();
  failure_.clear();
  ended_ = false;
  curl_multi_add_handle(multi_.get(), curl_.get());
}

bool DatabaseHttp::Read(std::string& body) {
  constexpr int kPollMilliseconds = 100;
  while (!ended_ && received_.empty()) {
    if (stop_ != nullptr && *stop_) throw JobError("the query was cancelled");
    int count = 0;
    if (curl_multi_poll(multi_.get(), nullptr, 0, kPollMilliseconds, nullptr) != CURLM_OK ||
        curl_multi_perform(multi_.get(), &count) != CURLM_OK) {
      throw JobError("libcurl failed");
    }
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &count);
    ended_ = done != nullptr;
    if (!ended_ || done->data.result == CURLE_OK) continue;
    failure_ = fmt::format(
        "{}: {}", status() == 0 ? "no reply from " + origin_ : "the server's reply broke off",
        detail_[0] != '\0' ? detail_.c_str() : curl_easy_strerror(done->data.result));
  }
  const bool has_more = !received_.empty();
  body += received_;
  received_.clear();
  return has_more;
}

std::string DatabaseHttp::Fetch(Request request) {
  Start(std::move(request));
  std::string body;
  while (Read(body)) {
  }
  return body;
}

long DatabaseHttp::status() const {
  long status = 0;
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::chrono::seconds DatabaseHttp::RetryAfter() const {
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &seconds);
  return std::chrono::seconds(seconds);
}

std::string DatabaseHttp::Header(const char* name) const {
  curl_header* header = nullptr;
  const CURLHcode code = curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &header);
  return code == CURLHE_OK ? header->value : "";
}

}  // namespace weir::worker
