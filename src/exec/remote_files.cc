#include "exec/remote_files.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/hex.h"
#include "base/text.h"

namespace weir::exec {

protocol::Bucket BucketOf(const graph::ConnectionEntry& s3) {
  return {s3.service, s3.region, s3.key_id, s3.secret, s3.session_token};
}

protocol::Bucket RemoteFileAccess::BucketOf(const std::string& connection) const {
  return connection.empty() ? protocol::Bucket()
                            : weir::exec::BucketOf(flow_.connections.Get(connection));
}

const protocol::Reply::Body& RemoteFileAccess::Ask(const std::string& what,
                                                   const plan::FileRead& file,
                                                   const std::function<protocol::Job()>& make) {
  const SideJobs::Answer& answer =
      jobs_.Get(Join({what, file.connection, file.pattern}, "\n"), make);
  const protocol::Failure* failure = answer.failure();
  if (failure == nullptr) return answer.reply;
  Diagnostic problem = Diagnose("remote-file", file.location, failure->message, failure->hint);
  if (problem.source_line.find_first_of("?@") != std::string::npos)
    problem.source_line.clear();  // A token.
  throw Error(Error::Kind::kFailed, {std::move(problem)});
}

RemoteFileAccess::Listing& RemoteFileAccess::List(const plan::FileRead& file) {
  const std::pair key(file.connection, file.pattern);
  if (const auto known = listings_.find(key); known != listings_.end()) return known->second;
  protocol::ListJob job{BucketOf(file.connection), file.pattern};
  Listing listing{std::get<protocol::RemoteFiles>(Ask("list", file, [&] { return job; })).files};
  if (listing.files.empty()) {
    throw Error(Error::Kind::kFailed,
                {Diagnose("missing-file", file.location,
                          fmt::format("no file matches '{}'", file.pattern))});
  }
  std::string identity = job.bucket.endpoint;
  for (const protocol::RemoteFile& remote : listing.files) {
    identity += '\0' + remote.url + '\0' + (remote.etag.empty() ? RandomHex(16) : remote.etag);
  }
  listing.service = job.bucket.endpoint;
  listing.identity = Digest(identity);
  return listings_[key] = std::move(listing);
}

std::string RemoteFileAccess::IdentityOf(const plan::FileRead& file) {
  return List(file).identity;
}

// The copies keep the names below the pattern's last plain folder, since readers take formats and
// Hive partitions from them.
std::string RemoteFileAccess::Fetch(const plan::FileRead& file, const std::string& folder,
                                    NodeParts* parts) {
  Listing& listing = List(file);
  const std::string pattern = PublicUrl(file.pattern);
  const size_t wildcard =
      file.connection.empty() ? std::string::npos : pattern.find_first_of("*?[");
  const std::string remote_prefix = pattern.substr(0, pattern.rfind('/', wildcard) + 1);
  // Another pattern may match the same objects, and keep them under other names.
  const std::string local_prefix =
      fmt::format("{}/{}/", folder, Digest(file.connection + '\0' + pattern));
  const auto local_name = [&](const std::string& url) {
    const std::string name = PublicUrl(url).substr(remote_prefix.size());
    if (!LeavesFolder(name) && NormalPath(name) == name) return name.empty() ? "download" : name;
    throw Error(Error::Kind::kFailed,
                {Diagnose("remote-file", file.location,
                          fmt::format("'{}' cannot name a file", PublicUrl(url)))});
  };
  const auto version_of = [&](const protocol::RemoteFile& remote) {
    const bool is_kept = parts != nullptr && wildcard != std::string::npos && !remote.etag.empty();
    return is_kept ? Digest(Join({listing.service, remote.url, remote.etag}, "\n")) : "";
  };
  if (listing.local_prefix.empty()) {
    Ask("download", file, [&] {
      protocol::FetchJob job{BucketOf(file.connection)};
      for (const protocol::RemoteFile& remote : listing.files) {
        const std::string path = local_prefix + local_name(remote.url);
        const std::string version = version_of(remote);
        if (!version.empty() && parts->HasCopy(version)) {
          parts->RestoreCopy(version, path);
          continue;
        }
        job.files.push_back(remote);
        job.paths.push_back(path);
      }
      return job;
    });
    listing.remote_prefix = remote_prefix;
    listing.local_prefix = local_prefix;
  }
  for (const protocol::RemoteFile& remote : listing.files) {
    if (const std::string version = version_of(remote); !version.empty())
      parts->UseCopy(version, local_prefix + local_name(remote.url));
  }
  return wildcard == std::string::npos ? EscapeGlob(local_prefix + local_name(file.pattern))
                                       : EscapeGlob(local_prefix) + "**";
}

std::string RemoteFileAccess::WithRemoteNames(std::string text) const {
  for (const auto& [key, listing] : listings_) {
    if (!listing.local_prefix.empty())
      text = ReplaceAll(text, listing.local_prefix, listing.remote_prefix);
  }
  return text;
}

}  // namespace weir::exec
