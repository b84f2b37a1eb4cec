#pragma once

#include <string>

#include "worker/drivers/decimal_shape.h"
#include "worker/drivers/source_column.h"

namespace weir::worker {

// Any SQLite column can hold any value, so its declared type stands only if all of them fit it.
// Values are handed over as bytes: numbers as their text.
class SqliteFit : public TypeFit {
 public:
  explicit SqliteFit(const std::string& declared);

  // The storage class of the value that is seen next.
  void Expect(int storage) { storage_ = storage; }
  void See(std::string_view text) override;
  Choice Choose(const std::string& before) const override;
  std::string WrittenAs() const override { return declared_; }

 private:
  bool Holds(const std::string& type) const;

  std::string declared_;  // As a DuckDB type; empty when it names none.
  int storage_ = 0;
  bool integers_ = false;
  bool reals_ = false;
  bool texts_ = false;
  bool bytes_ = false;
  bool all_flags_ = true;
  bool all_doubles_ = true;
  bool all_finite_ = true;
  bool all_dates_ = true;
  bool all_times_ = true;
  DecimalShape shape_;
};

}  // namespace weir::worker
