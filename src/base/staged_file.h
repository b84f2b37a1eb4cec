#pragma once

#include <string>

namespace weir {

// A file or folder that is staged beside its destination, and removed unless delivered.
class StagedFile {
 public:
  // It removes what a killed process of the same `owner` left. Others' are left alone.
  explicit StagedFile(std::string destination, const std::string& owner = {});
  StagedFile(StagedFile&& other) noexcept;
  StagedFile& operator=(StagedFile&& other) noexcept;
  ~StagedFile();

  const std::string& destination() const { return destination_; }
  // It ends as the destination does, since writers tell formats by extension.
  const std::string& staged() const { return staged_; }
  // Leaves the staged file to someone else.
  void Release() { is_owned_ = false; }

 private:
  std::string destination_;
  std::string staged_;
  bool is_owned_ = true;
};

}  // namespace weir
