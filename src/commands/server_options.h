#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir {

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

}  // namespace weir
