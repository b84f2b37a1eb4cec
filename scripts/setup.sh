# shellcheck shell=bash disable=SC2034
# Installs what ./dev needs: Debian packages, libduckdb and the web app's from npm, and ruff and
# clang-tidy from conda-forge.

BUILD_PACKAGES=(
  g++ cmake ninja-build pkg-config libcereal-dev libcli11-dev libcurl4-openssl-dev
  libexpat1-dev libfmt-dev libsqlite3-dev libutfcpp-dev libxlsxwriter-dev libxxhash-dev libyaml-dev
  libzip-dev nlohmann-json3-dev zlib1g-dev libmariadb-dev libpg-query-dev libpq-dev
  libtomlplusplus-dev unixodbc-dev tdsodbc libjemalloc-dev libcpp-httplib-dev libssl-dev libbrotli-dev
  libarchive-dev libseccomp-dev libsodium-dev libcctz-dev libolecf-dev libbfio-dev tzdata
)
TEST_PACKAGES=(libgtest-dev libgmock-dev python3 jq sqlite3)
LINT_PACKAGES=(clang-format mypy shellcheck)

DEPS=build/deps
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/weir
RUFF_VERSION=0.16.9
RUFF=$CACHE/ruff-$RUFF_VERSION/bin/ruff
TIDY_VERSION=22.1.0
TIDY=$CACHE/clang-tools-$TIDY_VERSION/bin/clang-tidy

fail() {
  echo "dev: $*" >&2
  exit 1
}

# together COMMAND... runs the commands at the same time, and fails after all have ended if one did.
# Each is split into words at its spaces.
together() {
  local command job jobs=() status=0
  for command in "$@"; do
    $command &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || status=$?; done
  return $status
}

# in_turn LOCK COMMAND... waits until no other command has the lock. A server that the command starts
# does not inherit it.
in_turn() {
  mkdir -p "$CACHE"
  (
    flock 9
    "${@:2}" 9>&-
  ) 9>"$CACHE/$1.lock"
}

missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      echo "$package"
  done
}

install_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_packages() {
  command -v dpkg-query >/dev/null || return 0 # Elsewhere, CMake names what is missing.
  [[ -z $(missing_packages "$@") ]] || in_turn apt install_packages "$@"
}

need_build_packages() {
  need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
}

# npm_files PACKAGE SHA256 FOLDER MEMBER... copies members of an npm package into FOLDER.
npm_files() {
  local scratch archive
  echo "Fetching $1" >&2
  mkdir -p "$3"
  scratch=$(mktemp -d "$3/fetch.XXXXXX")
  archive=$scratch/$(npm pack --silent --pack-destination "$scratch" "$1")
  echo "$2  $archive" | sha256sum --check --status || fail "$1 does not have the expected digest"
  tar -xzf "$archive" -C "$scratch" --touch --transform 's|.*/||' "${@:4}"
  rm "$archive"
  mv "$scratch"/* "$3"
  rmdir "$scratch"
}

need_duckdb() {
  local platform digest
  case "$(uname -m)" in
    x86_64) platform=x64 digest=2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556 ;;
    aarch64) platform=arm64 digest=7beb1a3497a24a5ae4de0fbd530d369ef32c557e64fef2ccf332ae4e1308a2d5 ;;
    *) fail "DuckDB publishes no library for $(uname -m); see WEIR_DUCKDB_DIR in docs/development.md" ;;
  esac
  [[ -f $DEPS/duckdb/libduckdb.so ]] ||
    npm_files "@duckdb/node-bindings-linux-$platform@2.0.0-r.1" "$digest" $DEPS/duckdb \
      package/libduckdb.so package/LICENSE
  # The 2.0 packages ship no header. The C API is stable, so that of 1.4 fits.
  [[ -f $DEPS/duckdb/duckdb.h ]] ||
    npm_files duckdb@1.4.4 5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed \
      $DEPS/duckdb package/src/duckdb/src/include/duckdb.h
}

need_flights() {
  [[ -f $DEPS/flights/flights-3m.parquet ]] ||
    npm_files vega-datasets@3.3.1 d357ea6b28c5b6771158e6ca8b33b40533ccfbe863a0a084c5644004260ef5de \
      $DEPS/flights package/data/airports.csv package/data/flights-3m.parquet
}

# conda_package NAME VERSION [OTHER=VERSION...] installs conda-forge packages into a folder of their
# own in the cache.
conda_package() {
  [[ -e $CACHE/$1-$2/.complete ]] || in_turn conda install_conda_package "$@"
}

install_conda_package() {
  [[ ! -e $CACHE/$1-$2/.complete ]] || return 0
  command -v micromamba >/dev/null || fail "$1 comes from conda-forge: install micromamba first"
  echo "Fetching $1 $2" >&2
  micromamba create --quiet --yes --override-channels --channel conda-forge \
    --prefix "$CACHE/$1-$2" "$1=$2" "${@:3}" >/dev/null
  touch "$CACHE/$1-$2/.complete"
}

# Debian 12's own Node is too old for the web app's tools.
need_node() {
  local check='const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b < 2019 ? 1 : 0)'
  ! { command -v npm && node -e "$check"; } &>/dev/null || return 0
  command -v micromamba >/dev/null || fail "install Node 20.19 or later with npm, or micromamba"
  conda_package nodejs 22
  PATH=$CACHE/nodejs-22/bin:$PATH
}

# need_npm_packages FOLDER installs what its lock file lists.
need_npm_packages() {
  in_turn "npm-${1##*/}" install_npm_packages "$1"
}

install_npm_packages() {
  [[ $1/package-lock.json -nt $1/node_modules/.package-lock.json ]] || return 0
  echo "Installing the npm packages of $1" >&2
  npm ci --prefix "$1" --silent --no-audit --no-fund
}

need_ruff() {
  conda_package ruff $RUFF_VERSION
}

# Debian's spends most of its time on system headers, which this one skips.
need_tidy() {
  conda_package clang-tools $TIDY_VERSION clang-22=$TIDY_VERSION
}

need_linters() {
  need_ruff
  need_tidy
  need_build_packages # First, since the compiler waits for them.
  need_packages "${LINT_PACKAGES[@]}"
}

# What Python and R nodes are tested and measured with.
need_interpreters() {
  conda_package python 3.12 pyarrow=25 pandas=3.0 polars=1.44 matplotlib-base=3.11
  conda_package r-base 4.4 r-arrow=23
}
