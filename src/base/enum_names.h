#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

// `names` has the name of each of an enum's values, in their order.

namespace weir {

template <class E, size_t N>
std::optional<E> FindNamed(const std::array<std::string_view, N>& names, std::string_view name) {
  for (size_t i = 0; i < N; ++i) {
    if (names[i] == name) return static_cast<E>(i);
  }
  return std::nullopt;
}

template <class E, size_t N>
constexpr std::string_view NameIn(const std::array<std::string_view, N>& names, E value) {
  return names.at(static_cast<size_t>(value));
}

}  // namespace weir
