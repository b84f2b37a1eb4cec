#include "worker/readers/plain_column.h"

#include <array>

namespace weir::worker {
namespace {

using PlainKind = PlainValues::Kind;

template <class Stored, class Convert>
PlainColumn ConvertEach(const StringColumn& texts, PlainKind kind, void* data, Convert convert) {
  PlainValues values;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!texts.IsNull(row) && !convert(values, texts[row], static_cast<Stored*>(data)[row]))
      return {};
  }
  return {kind, values};
}

}  // namespace

PlainColumn ConvertPlainColumn(const StringColumn& texts, const ScannedType& type, void* data) {
  constexpr int64_t kSecondsPerDay = 86'400;
  if (type.id == DUCKDB_TYPE_BOOLEAN) {
    return ConvertEach<bool>(
        texts, PlainKind::kBoolean, data,
        [](PlainValues& all, auto text, bool& out) { return all.AddBoolean(text, out); });
  }
  if (type.id == DUCKDB_TYPE_DATE) {
    return ConvertEach<int32_t>(texts, PlainKind::kDate, data,
                                [](PlainValues& all, auto text, int32_t& out) {
                                  int64_t seconds = 0;
                                  if (text.size() != 10 || !all.AddDate(text, seconds))
                                    return false;
                                  out = static_cast<int32_t>(seconds / kSecondsPerDay);
                                  return true;
                                });
  }
  if (type.id == DUCKDB_TYPE_TIMESTAMP) {
    return ConvertEach<int64_t>(texts, PlainKind::kDate, data,
                                [](PlainValues& all, auto text, int64_t& out) {
                                  if (!all.AddDate(text, out)) return false;
                                  out *= 1'000'000;
                                  return true;
                                });
  }
  // A DECIMAL of 18 digits is stored as a whole number of its smallest unit.
  constexpr std::array<int64_t, 5> kPowers = {1, 10, 100, 1000, 10'000};
  constexpr int64_t kLimit = 100'000'000'000'000;
  return ConvertEach<int64_t>(texts, PlainKind::kNumber, data,
                              [&](PlainValues& all, auto text, int64_t& out) {
                                int scale = 0;
                                if (!all.AddNumber(text, out, scale) || scale > type.scale)
                                  return false;
                                if (scale == type.scale) return true;
                                if (std::abs(out) >= kLimit) return false;
                                out *= kPowers.at(static_cast<size_t>(type.scale - scale));
                                return true;
                              });
}

}  // namespace weir::worker
