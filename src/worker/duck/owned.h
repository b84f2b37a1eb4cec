#pragma once

#include <duckdb.h>

namespace weir::worker {

// Owns a handle of the C API, whose destroy functions take its address.
template <class Handle, void (*Destroy)(Handle*)>
struct Owned {
  Owned() = default;
  explicit Owned(Handle owned) : handle(owned) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Destroy(&handle); }

  Handle handle{};
};

using OwnedType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;

}  // namespace weir::worker
