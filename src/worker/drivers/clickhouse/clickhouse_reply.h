#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "worker/remote/http.h"

namespace weir::worker {

constexpr uint16_t kClickHouseSecurePort = 8443;

// The bytes of ClickHouse's reply to one request. Every method throws JobError where the server
// reports an error, or the reply breaks off.
class ClickHouseReply {
 public:
  // Each has a connection of its own, so that an INSERT is never sent twice.
  ClickHouseReply(const sql::Endpoint& endpoint, DatabaseHttp::Request request,
                  const std::atomic<bool>* stop);

  bool AtEnd() { return !Has(1); }
  // Of an INSERT, at its end.
  uint64_t WrittenRows() const;
  // These last until the next call.
  std::string_view Bytes(size_t count);
  std::string_view String() { return Bytes(Count()); }

  uint64_t Count();
  template <class T>
  T Fixed() {
    T value;
    std::memcpy(&value, Bytes(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  bool Has(size_t count);
  void CheckEnd() const;

  DatabaseHttp http_;
  std::string bytes_;
  size_t at_ = 0;
  bool ended_ = false;
};

}  // namespace weir::worker
