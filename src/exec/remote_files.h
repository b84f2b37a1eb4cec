#pragma once

#include <map>
#include <string>

#include "exec/node_parts.h"
#include "exec/side_jobs.h"
#include "plan/guard.h"

namespace weir::exec {

protocol::Bucket BucketOf(const graph::ConnectionEntry& s3);

// The files of a flow that are behind a URL or in S3. Each method throws a failure at the place
// where the file is named.
class RemoteFileAccess {
 public:
  RemoteFileAccess(const graph::Flow& flow, SideJobs& jobs) : flow_(flow), jobs_(jobs) {}

  // Covers the ETag of each matching file, as first seen. A file without one is new every time.
  std::string IdentityOf(const plan::FileRead& file);
  // Downloads the files that IdentityOf saw, once, and returns a path or glob for the copies. The
  // objects that a glob matches are kept among the `parts`, if given, until they change.
  std::string Fetch(const plan::FileRead& file, const std::string& folder, NodeParts* parts);
  // `text` with the names of local copies changed back.
  std::string WithRemoteNames(std::string text) const;

 private:
  struct Listing {
    std::vector<protocol::RemoteFile> files;
    std::string service;
    std::string identity;
    std::string remote_prefix;
    std::string local_prefix;  // Empty until fetched.
  };

  Listing& List(const plan::FileRead& file);
  protocol::Bucket BucketOf(const std::string& connection) const;
  const protocol::Reply::Body& Ask(const std::string& what, const plan::FileRead& file,
                                   const std::function<protocol::Job()>& make);

  const graph::Flow& flow_;
  SideJobs& jobs_;
  std::map<std::pair<std::string, std::string>, Listing> listings_;
};

}  // namespace weir::exec
