# shellcheck shell=bash
# Fuzzing, and the tests under sanitizers. Each build has a folder of its own in build/. Needs
# scripts/setup.sh.

# sanitized_build KIND TARGET... where KIND is address or thread.
sanitized_build() {
  local flags="-O0 -fsanitize=thread"
  [[ $1 == thread ]] ||
    flags="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
  conda_package clang-22 "$TIDY_VERSION" "compiler-rt22=$TIDY_VERSION"
  [[ -f build/$1/build.ninja ]] ||
    CXX="$CACHE/clang-22-$TIDY_VERSION/bin/clang-22 --driver-mode=g++ --no-default-config" \
      cmake -S . -B "build/$1" -G Ninja -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only $flags"
  cmake --build "build/$1" --parallel "$(nproc)" --target "${@:2}"
}

# fuzz [TARGET] [SECONDS]
fuzz() {
  local target seeds
  sanitized_build address fuzz
  for target in ${1:-$(ls tests/fuzz/inputs)}; do
    seeds=("tests/fuzz/inputs/$target")
    [[ $target != directives ]] || seeds+=(templates)
    mkdir -p "build/address/corpus/$target"
    WEIR_FUZZ_TARGET=$target build/address/bin/fuzz -max_total_time="${2:-600}" -timeout=10 \
      -artifact_prefix="tests/fuzz/inputs/$target/" "build/address/corpus/$target" "${seeds[@]}"
  done
}

# sanitize KIND [CTEST_ARGS]
sanitize() {
  local reports=$PWD/build/$1/reports status=0
  # ASan starts neither in a team's sandbox nor under a cap on memory.
  local sandboxed='Team|unit/(Sandbox|Schedules|FlowGroups|LineagePage|Contracts)'
  local which=(-E "^(web\$|databases/|limits/|Stress/(data|wide)|$sandboxed)")
  sanitized_build "$1" all
  if [[ $1 == thread ]]; then
    which=(-R '^(unit/(Schedules|FlowGroups|Contracts)|Team|Admission|Badges|Browsing|Edits|Previews|Served)')
    # DuckDB is not built with the sanitizer, which would take its locking for races.
    cp build/bin/weir-worker build/thread/bin/
  fi
  ln -sfn ../share "build/$1/share"
  rm -rf "$reports" && mkdir "$reports"
  # A report counts even if the test expected its process to fail.
  ASAN_OPTIONS=log_path=$reports/address UBSAN_OPTIONS=log_path=$reports/undefined \
    TSAN_OPTIONS=log_path=$reports/thread:suppressions=$PWD/tests/support/tsan.supp \
    ctest --test-dir "build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    "${which[@]}" "${@:2}" || status=$?
  [[ -z $(ls "$reports") ]] || fail "the sanitizer has reports in $reports"
  return $status
}
