// Preloaded, this gives a process and all of its children a kernel without Landlock.

#include <seccomp.h>

#include <cerrno>

namespace {

__attribute__((constructor)) void HideLandlock() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
  seccomp_load(filter);
  seccomp_release(filter);
}

}  // namespace
