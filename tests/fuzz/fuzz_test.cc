#include <gmock/gmock.h>

#include "base/files.h"
#include "targets.h"

namespace weir::fuzz {
namespace {

TEST(Fuzzing, EachKeptInputIsReadOrRefused) {
  for (const auto& [name, target] : FuzzTargets()) {
    const std::string folder = JoinPath(WEIR_FUZZ_INPUTS, name);
    const std::vector<std::string> inputs = ListFolder(folder);
    EXPECT_FALSE(inputs.empty()) << name;
    for (const std::string& input : inputs)
      EXPECT_NO_THROW(target(ReadFile(JoinPath(folder, input)))) << name << "/" << input;
  }
}

}  // namespace
}  // namespace weir::fuzz
