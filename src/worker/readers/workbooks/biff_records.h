#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace weir::worker {

// The records of an Excel 97 to 2003 workbook ([MS-XLS], section 2.1.4), one after another. The
// data of a record goes on in the Continue records that follow it. Reading past its end throws
// JobError.
class BiffRecords {
 public:
  // The workbook's stream, from its compound file. Nothing unless the file is one.
  static std::optional<std::string> ReadStream(const std::string& path);

  // Both must outlive it. `start` is the offset of a record.
  BiffRecords(const std::string& path, std::string_view stream, size_t start)
      : path_(path), stream_(stream), next_(start) {}

  // Moves to the next record, and returns its type.
  uint16_t Next();
  size_t left() const { return data_.size(); }
  // Whether the record, with those that continue it, has been read to its end.
  bool AtEnd() const;

  template <class Number>
  Number Read() {
    static_assert(std::endian::native == std::endian::little);
    Number number{};
    std::memcpy(&number, Take(sizeof(Number)).data(), sizeof(Number));
    return number;
  }
  void Skip(size_t bytes);
  // A string after its count of characters, as UTF-8.
  std::string ReadText(size_t characters);

  [[noreturn]] void Fail() const;

 private:
  uint16_t ReadHeader();
  void Continue();
  std::string_view Take(size_t bytes);

  const std::string& path_;
  std::string_view stream_;
  size_t next_;
  std::string_view data_;
};

}  // namespace weir::worker
