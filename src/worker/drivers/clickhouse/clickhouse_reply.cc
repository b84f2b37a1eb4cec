#include "worker/drivers/clickhouse/clickhouse_reply.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "base/text.h"
#include "sql/dialect_traits.h"
#include "worker/duck/connection.h"

namespace weir::worker {
namespace {

// An error in mid-stream is text after the last row. So that it is never decoded as rows, this much
// is held back until the reply has ended well.
constexpr size_t kHeldBack = 64U << 10U;

// The server's message at the end of `tail`; empty without one. Since 25.11 a random tag marks it.
std::string_view ErrorIn(std::string_view tail, const std::string& tag) {
  if (tag.empty()) {
    const size_t name = tail.rfind("DB::Exception: ");
    if (name == std::string_view::npos || !tail.ends_with(")\n")) return {};
    return tail.substr(std::min(tail.rfind("Code: ", name), name));
  }
  const std::string mark = "__exception__\r\n" + tag + "\r\n";
  const size_t start = tail.find(mark);
  if (start == std::string_view::npos) return {};
  tail.remove_prefix(start + mark.size());
  return tail.substr(0, tail.rfind('\n', tail.rfind(tag)));
}

}  // namespace

ClickHouseReply::ClickHouseReply(const sql::Endpoint& endpoint, DatabaseHttp::Request request,
                                 const std::atomic<bool>* stop)
    : http_(endpoint, sql::TraitsOf(sql::Dialect::kClickHouse).connection.default_port,
            kClickHouseSecurePort, stop) {
  http_.Start(std::move(request));
}

bool ClickHouseReply::Has(size_t count) {
  while (!ended_ && (bytes_.size() - at_ < kHeldBack || bytes_.size() - at_ - kHeldBack < count)) {
    bytes_.erase(0, std::exchange(at_, 0));
    ended_ = !http_.Read(bytes_) || (http_.status() != 200 && bytes_.size() >= kHeldBack);
    if (ended_) CheckEnd();
  }
  return bytes_.size() - at_ >= count;
}

void ClickHouseReply::CheckEnd() const {
  constexpr size_t kLongestMessage = 2000;
  std::string_view error = ErrorIn(bytes_, http_.Header("X-ClickHouse-Exception-Tag"));
  if (error.empty() && !http_.Header("X-ClickHouse-Exception-Code").empty()) error = bytes_;
  if (!error.empty()) throw JobError(std::string(Head(Trim(error), kLongestMessage)));
  if (!http_.failure().empty()) throw JobError(http_.failure());
  // The format has no end mark of its own.
  if (http_.status() == 200 && http_.Header("Transfer-Encoding").empty() &&
      http_.Header("Content-Length").empty()) {
    throw JobError("the server's reply does not show whether it is whole",
                   "have any proxy speak HTTP/1.1 with both sides");
  }
  if (http_.status() == 200) return;
  throw JobError(fmt::format("the server answered with HTTP status {}", http_.status()),
                 "the URL needs ClickHouse's HTTP port, usually 8123, or 8443 with TLS");
}

uint64_t ClickHouseReply::WrittenRows() const {
  const auto summary = nlohmann::json::parse(http_.Header("X-ClickHouse-Summary"), nullptr, false);
  if (!summary.contains("written_rows"))
    throw JobError(
        "the server's reply lacks the header X-ClickHouse-Summary, which counts the rows",
        "have any proxy pass it on");
  return std::stoull(summary["written_rows"].get<std::string>());
}

std::string_view ClickHouseReply::Bytes(size_t count) {
  if (!Has(count)) throw JobError("the server's reply ends in the middle of a row");
  return std::string_view(bytes_).substr(std::exchange(at_, at_ + count), count);
}

uint64_t ClickHouseReply::Count() {
  uint64_t count = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = Fixed<uint8_t>();
    count |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return count;
  }
  throw JobError("the server's reply is not in the format RowBinary");
}

}  // namespace weir::worker
