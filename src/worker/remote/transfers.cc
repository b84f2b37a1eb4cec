#include "worker/remote/transfers.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>

#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "worker/duck/connection.h"
#include "worker/formats/xml.h"
#include "worker/remote/http.h"

namespace weir::worker {
namespace {

using Method = HttpRequest::Method;

constexpr std::string_view kS3 = "s3://";

// Requests name the bucket in the path, which every S3 service accepts.
std::string HttpUrl(const protocol::Bucket& bucket, const std::string& url) {
  if (!url.starts_with(kS3)) return ReplaceAll(url, " ", "%20");
  return bucket.endpoint + "/" + ReplaceAll(PercentEncode(url.substr(kS3.size())), "%2F", "/");
}

void ReadXml(std::string_view body,
             const std::function<void(std::string_view, std::string_view)>& on_close) {
  const auto read = [&](std::span<char> buffer) {
    const size_t size = body.copy(buffer.data(), buffer.size());
    body.remove_prefix(size);
    return size;
  };
  ParseXml("the server's answer", read, {.on_close = on_close});
}

// Of S3's error only the code is told: its other parts can repeat a key or a token.
void RequireSuccess(const HttpResponse& response, std::string_view action,
                    const std::string& name) {
  if (response.status >= 200 && response.status < 300) return;
  std::string code;
  try {
    ReadXml(response.body, [&](std::string_view element, std::string_view text) {
      if (element == "Code") code = " " + std::string(text);
    });
  } catch (const JobError&) {
    // A plain web server's error is not XML.
  }
  const bool is_s3 = name.starts_with(kS3);
  throw JobError(fmt::format("cannot {} {}: HTTP {}{}", action, name, response.status, code),
                 is_s3 && response.status != 404 && response.status < 500
                     ? "check the connection's keys, region and endpoint"
                     : "");
}

bool Matches(std::span<const std::string> pattern, std::span<const std::string> path) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  if (pattern[0] == "**") {
    return pattern.size() == 1 || Matches(pattern.subspan(1), path) ||
           Matches(pattern, path.subspan(1));
  }
  return fnmatch(pattern[0].c_str(), path[0].c_str(), 0) == 0 &&
         Matches(pattern.subspan(1), path.subspan(1));
}

protocol::RemoteFiles ListObjects(HttpClient& client, const protocol::ListJob& job) {
  const size_t slash = job.pattern.find('/', kS3.size());
  const std::string bucket = job.pattern.substr(0, slash);
  const std::string keys = job.pattern.substr(slash + 1);
  const std::vector<std::string> pattern = Split(keys, '/');
  protocol::RemoteFiles found;
  std::string token;
  do {
    // libcurl before 8.3 signs the query as written, so it is written in sorted order.
    const std::string url =
        fmt::format("{}?{}list-type=2&prefix={}", HttpUrl(job.bucket, bucket),
                    token.empty() ? "" : "continuation-token=" + PercentEncode(token) + "&",
                    PercentEncode(keys.substr(0, keys.find_first_of("*?["))));
    const HttpResponse page = client.Send({.url = url, .name = bucket});
    RequireSuccess(page, "list", job.pattern);
    const std::string previous = std::exchange(token, {});
    bool truncated = false;
    std::string key;
    std::string etag;
    ReadXml(page.body, [&](std::string_view element, std::string_view text) {
      if (element == "Key") key = text;
      if (element == "ETag") etag = text;
      if (element == "IsTruncated") truncated = text == "true";
      if (element == "NextContinuationToken") token = text;
      if (element == "Contents" && !key.ends_with('/') &&
          (key == keys || Matches(pattern, Split(key, '/')))) {
        found.files.push_back({bucket + "/" + key, etag});
      }
    });
    if (!truncated) break;
    if (token.empty() || token == previous)
      throw JobError("the listing of " + job.pattern + " is cut short");
  } while (true);
  return found;
}

}  // namespace

protocol::RemoteFiles RunListJob(const protocol::ListJob& job) {
  HttpClient client(job.bucket);
  const bool is_s3 = job.pattern.starts_with(kS3);
  if (is_s3 && job.pattern.find_first_of("*?[") != std::string::npos)
    return ListObjects(client, job);
  const std::string name = PublicUrl(job.pattern);
  const HttpResponse head = client.Send({Method::kHead, HttpUrl(job.bucket, job.pattern), name});
  if (head.status == 404 && is_s3) return {};
  // Some servers, and every presigned URL, refuse HEAD. The download will tell the rest.
  return {{{job.pattern, head.status == 200 ? head.etag : ""}}};
}

void RunFetchJob(const protocol::FetchJob& job) {
  HttpClient client(job.bucket);
  for (size_t i = 0; i < job.files.size(); ++i) {
    const protocol::RemoteFile& file = job.files[i];
    const std::string name = PublicUrl(file.url);
    MakeFolders(FolderOf(job.paths[i]));
    HttpResponse response =
        client.Send({Method::kGet, HttpUrl(job.bucket, file.url), name, job.paths[i]});
    if (response.status >= 300) {
      response.body.resize(1U << 16U);
      response.body.resize(File::Open(job.paths[i], O_RDONLY).Read(response.body));
    }
    RequireSuccess(response, "read", name);
    if (!file.etag.empty() && response.etag != file.etag) {
      throw JobError(name + " changed during the run", "run again once it is complete");
    }
  }
}

void RunUploadJob(const protocol::UploadJob& job) {
  constexpr uint64_t kLargestPut = uint64_t{5} << 30U;
  const FileStatus status = StatFile(job.path).value_or(FileStatus());
  if (status.is_folder || status.size > kLargestPut) {
    throw JobError("an export to S3 is one file of at most 5 GB, so that it appears in one step");
  }
  HttpClient client(job.bucket);
  RequireSuccess(client.Send({Method::kPut, HttpUrl(job.bucket, job.url), job.url, job.path}),
                 "write", job.url);
}

}  // namespace weir::worker
