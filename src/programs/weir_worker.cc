#include <fcntl.h>

#include <cstdio>

#include "base/process.h"
#include "worker/serve.h"

int main() {
  if (fcntl(weir::kParentSocket, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("weir-worker is started by weir; run that instead\n", stderr);
    return 2;
  }
  weir::worker::Serve(weir::File(weir::kParentSocket, "the socket to weir"));
}
