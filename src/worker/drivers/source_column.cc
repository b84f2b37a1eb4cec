#include "worker/drivers/source_column.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "worker/drivers/decimal_shape.h"

namespace weir::worker {
namespace {

class DecimalFit : public TypeFit {
 public:
  explicit DecimalFit(int declared_scale) : declared_scale_(declared_scale) {}

  void See(std::string_view text) override { shape_.Add(text); }

  Choice Choose(const std::string& before) const override {
    for (const int scale : {std::max({shape_.scale, declared_scale_, ScaleOf(before)}),
                            shape_.scale, shape_.needed_scale}) {
      if (shape_.Fits(38, scale)) return {fmt::format("DECIMAL(38,{})", scale)};
    }
    return {.type = "VARCHAR", .warning = "is text, since its numbers need more than 38 digits"};
  }

 private:
  int declared_scale_;
  DecimalShape shape_;
};

class FineTimeFit : public TypeFit {
 public:
  explicit FineTimeFit(std::string type) : type_(std::move(type)) {}

  void See(std::string_view text) override {
    beyond_nanosecond_years_ |= text < "1678" || text >= "2262" || text.find('-') != 4;
    const size_t point = text.find('.');
    if (point == std::string_view::npos) return;
    std::string_view fraction = text.substr(point + 1);
    fraction = fraction.substr(0, fraction.find_first_not_of("0123456789"));
    const size_t digits = fraction.find_last_not_of('0') + 1;
    past_micro_ += digits > 6 ? 1 : 0;
    past_nano_ += digits > 9 ? 1 : 0;
  }

  Choice Choose(const std::string& before) const override {
    const bool nano = type_ == "TIMESTAMP" && !beyond_nanosecond_years_ && before != type_;
    const std::string type = nano ? "TIMESTAMP_NS" : type_;
    // Cut, not rounded: a value must stay in its own second.
    Choice choice{type, fmt::format(R"(CAST(regexp_replace({{}}, '(\.\d{{{}}})\d+', '\1') AS {}))",
                                    nano ? 9 : 6, type)};
    if (const uint64_t cut = nano ? past_nano_ : past_micro_) {
      choice.warning = fmt::format("has {} cut to whole {}seconds, which is all that {} holds",
                                   Counted(cut, "value"), nano ? "nano" : "micro", type);
    }
    return choice;
  }

 private:
  std::string type_;
  bool beyond_nanosecond_years_ = false;
  uint64_t past_micro_ = 0;
  uint64_t past_nano_ = 0;
};

}  // namespace

void AsDecimal(SourceColumn& column, int precision, int scale) {
  if (precision > 0) column.scale = scale;
  if (precision > 0 && precision <= 38 && scale >= 0 && scale <= precision) {
    column.type = fmt::format("DECIMAL({},{})", precision, scale);
  } else {
    column.type = "DECIMAL(38,0)";
    column.fit = std::make_shared<DecimalFit>(precision > 0 ? scale : 0);
  }
}

void AsTime(SourceColumn& column, const std::string& type, int digits) {
  column.type = type;
  column.scale = digits;
  if (digits > 6) column.fit = std::make_shared<FineTimeFit>(type);
}

}  // namespace weir::worker
