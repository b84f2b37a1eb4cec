#pragma once

// Lists the fields that base/bytes.h writes and reads, without the weight of its headers.
#define WEIR_FIELDS(...)             \
  template <class Archive>           \
  void serialize(Archive& archive) { \
    archive(__VA_ARGS__);            \
  }
