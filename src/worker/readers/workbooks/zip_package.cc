#include "worker/readers/workbooks/zip_package.h"

#include <fmt/core.h>
#include <zip.h>

#include <cstdint>
#include <span>

#include "worker/duck/connection.h"
#include "worker/readers/workbooks/workbook.h"

namespace weir::worker {
namespace {

// Real sheets pack about tenfold.
constexpr uint64_t kHighestRatio = 200;
constexpr uint64_t kAnyRatioBelow = 64U << 20U;

}  // namespace

ZipPackage::ZipPackage(const std::string& path) : path_(path), archive_(nullptr, zip_discard) {
  int code = 0;
  archive_.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
  if (archive_) return;
  throw JobError(
      path + " is not an .xlsx, .xls or .ods workbook, or is damaged",
      "if it is text or a web page under that name, open it in a spreadsheet and save it as .xlsx");
}

bool ZipPackage::Has(const std::string& part) const {
  return zip_name_locate(archive_.get(), part.c_str(), ZIP_FL_NOCASE) >= 0;
}

void ZipPackage::Parse(const std::string& part, const XmlHandlers& handlers) {
  zip_stat_t entry{};
  const bool found = zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) == 0;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      found ? zip_fopen_index(archive_.get(), entry.index, 0) : nullptr, zip_fclose);
  if (!file)
    throw JobError(fmt::format("{} is not an .xlsx workbook: it has no readable {}", path_, part));
  if (entry.size > kLargestUnpacked ||
      (entry.size > kAnyRatioBelow && entry.size / kHighestRatio > entry.comp_size)) {
    throw JobError(
        fmt::format("{} unpacks to {} MB, past the limit of 2 GB or 200 times its packed size",
                    path_, entry.size >> 20U));
  }
  uint64_t unpacked = 0;
  const auto read = [&](std::span<char> buffer) {
    const zip_int64_t size = zip_fread(file.get(), buffer.data(), buffer.size());
    unpacked += static_cast<uint64_t>(size);
    if (size >= 0 && unpacked <= entry.size) return static_cast<size_t>(size);
    throw JobError(fmt::format(
        "{} is damaged: {}", path_,
        size < 0 ? zip_file_strerror(file.get()) : "it unpacks past the limit that it declares"));
  };
  ParseXml(fmt::format("{} ({})", path_, part), read, handlers);
}

}  // namespace weir::worker
