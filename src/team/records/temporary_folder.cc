#include "team/records/temporary_folder.h"

#include <filesystem>

#include "base/files.h"

namespace weir::team {

std::shared_ptr<const std::string> NewWorkFolder(const DataFolder& data_folder) {
  const std::string folder = NewTemporaryPath(data_folder.TemporaryFolder());
  MakeFolders(folder);
  return {new std::string(folder), [](const std::string* unused) {
            std::error_code ignored;  // The next start of the server removes it.
            std::filesystem::remove_all(*unused, ignored);
            delete unused;
          }};
}

}  // namespace weir::team
