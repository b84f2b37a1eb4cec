#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace weir::store {

// The earlier files of one published path, each whole and named by its number.
class KeptGenerations {
 public:
  // `published` is the path as the extract writes it, so that a project can be moved.
  KeptGenerations(const Store& store, const std::string& published);

  std::string PathOf(int64_t generation) const;
  // The one that was replaced last comes first.
  std::vector<int64_t> List() const;
  // Removes all but the first `count`.
  void Prune(size_t count) const;

 private:
  std::string folder_;
};

}  // namespace weir::store
