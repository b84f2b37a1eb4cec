#include "worker/duck/postgres_hash.h"

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string_view>

#include "worker/duck/connection.h"
#include "worker/duck/scalar_function.h"
#include "worker/duck/strings.h"

namespace weir::worker {
namespace {

class Lookup3 {
 public:
  Lookup3(size_t length, uint64_t seed)
      : a_(0x9e3779b9U + static_cast<uint32_t>(length) + 3923095U), b_(a_), c_(a_) {
    if (seed != 0) Absorb(static_cast<uint32_t>(seed >> 32U), static_cast<uint32_t>(seed), 0);
  }

  void Absorb(uint32_t a, uint32_t b, uint32_t c) {
    Add(a, b, c);
    Stir(a_, b_, c_, 4);
    Stir(b_, c_, a_, 6);
    Stir(c_, a_, b_, 8);
    Stir(a_, b_, c_, 16);
    Stir(b_, c_, a_, 19);
    Stir(c_, a_, b_, 4);
  }

  int64_t Finish(uint32_t a, uint32_t b, uint32_t c) {
    Add(a, b, c);
    Fold(c_, b_, 14);
    Fold(a_, c_, 11);
    Fold(b_, a_, 25);
    Fold(c_, b_, 16);
    Fold(a_, c_, 4);
    Fold(b_, a_, 14);
    Fold(c_, b_, 24);
    return static_cast<int64_t>(uint64_t{b_} << 32U | c_);
  }

 private:
  void Add(uint32_t a, uint32_t b, uint32_t c) {
    a_ += a;
    b_ += b;
    c_ += c;
  }
  static void Stir(uint32_t& first, uint32_t second, uint32_t& third, int bits) {
    first = (first - third) ^ std::rotl(third, bits);
    third += second;
  }
  static void Fold(uint32_t& into, uint32_t from, int bits) {
    into = (into ^ from) - std::rotl(from, bits);
  }

  uint32_t a_;
  uint32_t b_;
  uint32_t c_;
};

int64_t HashInteger(int64_t value, uint64_t seed) {
  const auto high = static_cast<uint32_t>(static_cast<uint64_t>(value) >> 32U);
  return Lookup3(4, seed).Finish(static_cast<uint32_t>(value) ^ (value >= 0 ? high : ~high), 0, 0);
}

int64_t HashText(std::string_view text, uint64_t seed) {
  Lookup3 hash(text.size(), seed);
  std::array<uint32_t, 3> words{};
  for (; text.size() >= sizeof words; text.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), text.data(), sizeof words);
    hash.Absorb(words[0], words[1], words[2]);
  }
  words = {};
  if (!text.empty()) std::memcpy(words.data(), text.data(), text.size());
  return hash.Finish(words[0], words[1], words[2] << 8U);
}

std::span<int64_t> Integers(duckdb_vector vector, duckdb_data_chunk chunk) {
  return {static_cast<int64_t*>(duckdb_vector_get_data(vector)), duckdb_data_chunk_get_size(chunk)};
}

// `hash` takes a row's position and its seed.
template <class Hash>
void HashRows(duckdb_data_chunk chunk, duckdb_vector output, const Hash& hash) {
  const std::span<int64_t> seeds = Integers(duckdb_data_chunk_get_vector(chunk, 1), chunk);
  const std::span<int64_t> hashes = Integers(output, chunk);
  for (size_t row = 0; row < hashes.size(); ++row)
    hashes[row] = hash(row, static_cast<uint64_t>(seeds[row]));
}

void HashIntegers(duckdb_function_info /*info*/, duckdb_data_chunk chunk, duckdb_vector output) {
  const std::span<int64_t> values = Integers(duckdb_data_chunk_get_vector(chunk, 0), chunk);
  HashRows(chunk, output,
           [&](size_t row, uint64_t seed) { return HashInteger(values[row], seed); });
}

void HashTexts(duckdb_function_info /*info*/, duckdb_data_chunk chunk, duckdb_vector output) {
  const StringColumn values(chunk, 0);
  HashRows(chunk, output, [&](size_t row, uint64_t seed) { return HashText(values[row], seed); });
}

}  // namespace

void RegisterPostgresHashes(duckdb_connection connection) {
  const OwnedType hash(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT));
  RegisterScalar(connection,
                 {"weir_hash_integer", {DUCKDB_TYPE_BIGINT, DUCKDB_TYPE_BIGINT}, HashIntegers},
                 hash);
  RegisterScalar(connection,
                 {"weir_hash_text", {DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_BIGINT}, HashTexts}, hash);
}

}  // namespace weir::worker
