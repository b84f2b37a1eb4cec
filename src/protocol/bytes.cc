#include "protocol/bytes.h"

#include "base/bytes.h"

namespace weir::protocol {

std::string BytesOf(const Job& job) {
  return ToBytes(job);
}

std::string BytesOf(const Reply& reply) {
  return ToBytes(reply);
}

Reply ReplyFromBytes(std::string bytes) {
  return FromBytes<Reply>(std::move(bytes));
}

std::string BytesOf(const std::vector<Column>& columns) {
  return ToBytes(columns);
}

std::vector<Column> ColumnsFromBytes(std::string bytes) {
  return FromBytes<std::vector<Column>>(std::move(bytes));
}

}  // namespace weir::protocol
