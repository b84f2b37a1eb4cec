#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace weir::worker {

// Gets each number as it was written, which a parsed tree would not keep.
class JsonHandler : public nlohmann::json_sax<nlohmann::json> {
 public:
  bool number_integer(number_integer_t value) final { return Number(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) final { return Number(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) final { return Number(text); }
  bool binary(binary_t& /*value*/) final { return true; }

 private:
  virtual bool Number(const std::string& text) = 0;
};

}  // namespace weir::worker
