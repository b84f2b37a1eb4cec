#include "team/notify/web_request.h"

#include <curl/curl.h>

#include <memory>

#include "base/diagnostic.h"
#include "base/process.h"

namespace weir::team {
namespace {

size_t AppendToReply(const char* bytes, size_t /*one*/, size_t size, void* reply) {
  constexpr size_t kLargest = size_t{1} << 20U;
  return static_cast<std::string*>(reply)->append(bytes, size).size() > kLargest ? 0 : size;
}

int HeedInterrupt(void* request, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const WebRequest*>(request)->is_over() ? 1 : 0;
}

}  // namespace

std::string HostOfWebUrl(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  char* host = nullptr;
  if ((url.starts_with("http://") || url.starts_with("https://")) &&
      curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK)
    curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0);
  const std::unique_ptr<char, void (*)(void*)> owned(host, curl_free);
  return host != nullptr ? host : "";
}

WebReply SendWebRequest(const WebRequest& request) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
  for (const std::string& header : request.headers)
    headers.reset(curl_slist_append(headers.release(), header.c_str()));
  WebReply reply;
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(handle.get(), option, value);
  };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_TIMEOUT, 10L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_WRITEFUNCTION, AppendToReply);
  set(CURLOPT_WRITEDATA, &reply.body);
  set(CURLOPT_XFERINFOFUNCTION, HeedInterrupt);
  set(CURLOPT_XFERINFODATA, &request);
  set(CURLOPT_NOPROGRESS, 0L);
  if (!request.body.empty()) set(CURLOPT_POSTFIELDS, request.body.c_str());
  if (!request.login.empty()) set(CURLOPT_USERPWD, request.login.c_str());
  if (const CURLcode code = curl_easy_perform(handle.get()); code != CURLE_OK)
    throw Error::Failed(std::string("the request failed: ") + curl_easy_strerror(code));
  curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  return reply;
}

}  // namespace weir::team
