// libFuzzer's entry, for the target that WEIR_FUZZ_TARGET names.

#include <cstdint>
#include <cstdlib>

#include "targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  static const weir::fuzz::FuzzTarget target =
      weir::fuzz::FuzzTargets().at(std::getenv("WEIR_FUZZ_TARGET"));
  target({bytes, bytes + size});
  return 0;
}
