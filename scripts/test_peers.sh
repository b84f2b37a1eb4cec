# shellcheck shell=bash
# Installs the servers and clients that tests check Weir against. Needs scripts/setup.sh.

source scripts/cluster_servers.sh

PEER_PACKAGES=(
  libreoffice-calc-nogui curl openssl postgresql mariadb-server odbc-postgresql
  chromium-headless-shell git unzip
)
TEDIOUS_VERSION=18.6.1

need_tedious() {
  local folder=$DEPS/tedious-$TEDIOUS_VERSION
  [[ ! -f $folder/node_modules/tedious/package.json ]] || return 0
  echo "Fetching tedious@$TEDIOUS_VERSION" >&2
  mkdir -p "$folder"
  # The date holds its dependencies at releases that run on Node 20.
  npm install --silent --prefix "$folder" --no-save --no-package-lock --no-audit --no-fund \
    --ignore-scripts --before 2025-06-01 "tedious@$TEDIOUS_VERSION"
}

need_debian_peers() {
  need_build_packages # First, since the compiler waits for them.
  need_packages "${PEER_PACKAGES[@]}"
}

need_npm_peers() {
  need_flights
  need_npm_packages tests/lsp
  need_tedious
  need_build_packages # For the program that runs ClickHouse.
  need_clickhouse
}

# Without micromamba, their tests report a skip.
need_conda_peers() {
  command -v micromamba >/dev/null || return 0
  conda_package minio-server 2025.01.20.14.49.07
  conda_package mysql-server 8.4.2
  conda_package libduckdb 1.0.0
  conda_package sqlglot 28.10.1 python=3.12 python-duckdb=1.5.1 # For the BigQuery stand-in.
  need_trino
  need_interpreters
}

need_test_peers() {
  together need_debian_peers need_npm_peers need_conda_peers
}
