#include "worker/readers/workbooks/biff_records.h"

#include <fmt/core.h>
#include <libolecf.h>
#include <utf8.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/files.h"
#include "worker/duck/connection.h"

namespace weir::worker {
namespace {

constexpr uint16_t kContinueRecord = 0x3C;

// The library's objects are freed through a pointer to their pointer.
template <class Object, int (*kFree)(Object**, libolecf_error_t**)>
using OlecfHandle = std::unique_ptr<Object, decltype([](Object* it) { kFree(&it, nullptr); })>;
using OlecfItem = OlecfHandle<libolecf_item_t, libolecf_item_free>;

OlecfItem FindStream(libolecf_file_t* file, std::string_view name) {
  const std::vector<uint8_t> path(name.begin(), name.end());
  libolecf_item_t* item = nullptr;
  libolecf_file_get_item_by_utf8_path(file, path.data(), path.size(), &item, nullptr);
  return OlecfItem(item);
}

}  // namespace

std::optional<std::string> BiffRecords::ReadStream(const std::string& path) {
  if (libolecf_check_file_signature(path.c_str(), nullptr) != 1) return std::nullopt;
  libolecf_file_t* opened = nullptr;
  libolecf_file_initialize(&opened, nullptr);
  const OlecfHandle<libolecf_file_t, libolecf_file_free> file(opened);
  const JobError damaged(path + " is damaged", "open it in a spreadsheet, and save it as .xlsx");
  if (!file || libolecf_file_open(file.get(), path.c_str(), LIBOLECF_OPEN_READ, nullptr) != 1)
    throw JobError(damaged);
  if (FindStream(file.get(), "\\EncryptedPackage"))
    throw JobError(path + " has a password", "save it without one");
  OlecfItem stream;
  for (const char* name : {"\\Workbook", "\\WORKBOOK", "\\Book", "\\BOOK"}) {
    if (!stream) stream = FindStream(file.get(), name);
  }
  if (!stream) throw JobError(path + " is not a workbook");
  uint32_t size = 0;
  if (libolecf_item_get_size(stream.get(), &size, nullptr) != 1 ||
      size > StatFile(path).value_or(FileStatus()).size)
    throw JobError(damaged);
  std::vector<uint8_t> bytes(size);
  if (libolecf_stream_read_buffer(stream.get(), bytes.data(), size, nullptr) != std::ssize(bytes))
    throw JobError(damaged);
  return std::string(bytes.begin(), bytes.end());
}

uint16_t BiffRecords::Next() {
  uint16_t type = ReadHeader();
  while (type == kContinueRecord) type = ReadHeader();
  return type;
}

bool BiffRecords::AtEnd() const {
  return data_.empty() && BiffRecords(path_, stream_, next_).ReadHeader() != kContinueRecord;
}

void BiffRecords::Skip(size_t bytes) {
  while (bytes > 0) {
    if (data_.empty()) Continue();
    bytes -= Take(std::min(bytes, data_.size())).size();
  }
}

// Each piece that a Continue record holds says anew whether it has one byte or two to a character.
std::string BiffRecords::ReadText(size_t characters) {
  constexpr unsigned kWide = 1;
  constexpr unsigned kPhonetic = 4;
  constexpr unsigned kRich = 8;
  unsigned flags = Read<uint8_t>();
  const size_t runs = (flags & kRich) != 0 ? Read<uint16_t>() : 0;
  const size_t phonetic = (flags & kPhonetic) != 0 ? Read<uint32_t>() : 0;
  std::u16string text;
  while (text.size() < characters) {
    if (data_.empty()) flags = Read<uint8_t>();
    text += static_cast<char16_t>((flags & kWide) != 0 ? Read<uint16_t>() : Read<uint8_t>());
  }
  Skip(4 * runs + phonetic);
  try {
    return utf8::utf16to8(text);
  } catch (const utf8::exception&) {
    Fail();
  }
}

void BiffRecords::Fail() const {
  throw JobError(fmt::format("{} is damaged, near byte {} of its records", path_, next_),
                 "open it in a spreadsheet, and save it as .xlsx");
}

uint16_t BiffRecords::ReadHeader() {
  constexpr size_t kHeader = 4;
  if (next_ > stream_.size() || stream_.size() - next_ < kHeader) Fail();
  data_ = stream_.substr(next_, kHeader);
  const auto type = Read<uint16_t>();
  const size_t size = Read<uint16_t>();
  data_ = stream_.substr(next_ + kHeader, size);
  if (data_.size() < size) Fail();
  next_ += kHeader + size;
  return type;
}

void BiffRecords::Continue() {
  if (ReadHeader() != kContinueRecord) Fail();
}

std::string_view BiffRecords::Take(size_t bytes) {
  if (data_.empty()) Continue();
  if (data_.size() < bytes) Fail();
  const std::string_view taken = data_.substr(0, bytes);
  data_.remove_prefix(bytes);
  return taken;
}

}  // namespace weir::worker
