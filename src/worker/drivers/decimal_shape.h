#pragma once

#include <string_view>

namespace weir::worker {

// The digits that it takes to hold some numbers exactly.
struct DecimalShape {
  int whole_digits = 0;
  int scale = 0;         // As written: 2 for 1.50.
  int needed_scale = 0;  // 1 for 1.50.

  // `text` is in decimal notation, with an optional sign and exponent.
  void Add(std::string_view text);
  bool Fits(int precision, int with_scale) const {
    return with_scale >= needed_scale && whole_digits + with_scale <= precision;
  }
};

// Of a type such as DECIMAL(9,2); 0 for any other.
int ScaleOf(std::string_view type);

}  // namespace weir::worker
