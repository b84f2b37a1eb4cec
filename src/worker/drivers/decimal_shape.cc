#include "worker/drivers/decimal_shape.h"

#include <algorithm>
#include <string>

namespace weir::worker {

void DecimalShape::Add(std::string_view text) {
  const size_t e = std::min(text.find_first_of("eE"), text.size());
  const int exponent = e < text.size() ? std::stoi(std::string(text.substr(e + 1))) : 0;
  text = text.substr(0, e);
  const size_t point = std::min(text.find('.'), text.size());
  // The power of ten that the digit at `index` stands for.
  const auto power = [&](size_t index) {
    return static_cast<int>(point) - static_cast<int>(index) - (index < point ? 1 : 0) + exponent;
  };
  scale = std::max(scale, -power(text.size() - 1));
  const size_t first = text.find_first_of("123456789");
  if (first == std::string_view::npos) return;
  whole_digits = std::max(whole_digits, power(first) + 1);
  needed_scale = std::max(needed_scale, -power(text.find_last_of("123456789")));
}

int ScaleOf(std::string_view type) {
  if (!type.starts_with("DECIMAL(")) return 0;
  return std::stoi(std::string(type.substr(type.find(',') + 1)));
}

}  // namespace weir::worker
