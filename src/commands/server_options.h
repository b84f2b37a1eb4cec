#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/flow.h"

namespace weir::commands {

// How a team server was started.
struct TeamSettings {
  std::string data;
  bool trust_users = false;
  bool allow_urls = false;
  std::vector<std::string> also_reads;
  std::vector<std::string> interpreters;  // LANGUAGE=PATH
  std::vector<std::string> engines;       // NAME=PATH
  uint64_t worker_memory = uint64_t{2} << 30U;
  size_t workers = 0;  // In each queue; 0 to go by the machine's cores.
  int64_t query_seconds = 60;
  int64_t run_seconds = 14'400;
  int64_t export_rows = 5'000'000;
  int64_t versions_kept = 50;
  int64_t history_days = 90;
  std::string lineage_url;
  std::string lineage_token;
  std::string lineage_file;
  std::string lineage_namespace = "weir";

  bool HasOpenLineage() const { return !lineage_url.empty() || !lineage_file.empty(); }
};

// How a team server meets the network, and what it does as it starts and stops.
struct HostingOptions {
  std::string host = "127.0.0.1";
  std::string url;
  bool behind_proxy = false;
  std::string tls_certificate;
  std::string tls_key;
  std::string oidc_issuer;
  std::string oidc_client_id;
  std::vector<std::string> oidc_domains;
  std::vector<std::string> oidc_groups;
  bool sample = false;
  bool reset_admin = false;
  int64_t grace_seconds = 20;
};

// Of `weir serve`. With a data folder it serves a team, and otherwise the flow.
struct ServeOptions {
  graph::FlowOptions flow;
  std::optional<int> port;  // 0 for any.
  TeamSettings team;
  HostingOptions hosting;
};

// Of `weir backup` and `weir restore`. With a data folder they are about a team server, and
// otherwise about the flow's project.
struct BackupOptions {
  std::string file;
  std::string flow = ".";
  std::string data;
  bool no_wait = false;
};

}  // namespace weir::commands
