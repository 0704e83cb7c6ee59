# What every stage starts with. It leaves the shell in the repository's root.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

install_packages ci library
export LC_ALL=C.UTF-8
export CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_DEPEND=1 # A miss then costs no second pass of the preprocessor.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

fail() {
  echo "$*" >&2
  exit 1
}

# configure PRESET [CMAKE_ARGUMENT...]
configure() {
  cmake --preset "$@" >/dev/null
}

# configure_cross PRESET [CMAKE_ARGUMENT...]: the same, with zstd compiled for the target.
configure_cross() {
  install_packages cross
  provide_zstd_sources
  configure "$@" -DHITCHLESS_ZSTD_SOURCE_DIR="$downloads/zstd"
}

# build FOLDER [TARGET...]: reports every error rather than the first.
build() {
  cmake --build "$1" --target "${2:-all}" "${@:3}" -- -k 0
}

# build_matching FOLDER REGEX: builds the Ninja targets whose whole name matches.
build_matching() {
  local targets
  mapfile -t targets < <(ninja -C "$1" -t targets all | cut -d: -f1 | grep -xE "$2")
  build "$1" "${targets[@]}"
}

# Builds the optimised library and programs, but not the tests, in build-release.
build_release() {
  install_packages cli tests bench
  configure default -B build-release -DHITCHLESS_WERROR=ON -DCMAKE_UNITY_BUILD=ON
  build_matching build-release 'hitchless|(cli|bench|examples/[^/]+)/all'
}

# run_tests FOLDER [CTEST_ARGUMENT...]
run_tests() {
  ctest --output-on-failure --no-tests=error --parallel "$(nproc)" --test-dir "$@"
}

# The test stage runs these. Under a sanitizer or an emulator they take minutes.
long_sweeps='StorePowerCut.*:*.*HundredsOfKills*:*.EveryOtherValueOfEveryByte*'

# check_cross PRESET PROGRAM...: builds and runs those test programs and the golden saves' check,
# without the sweeps that are too slow under an emulator.
check_cross() {
  local programs=("${@:2}" golden)
  local sweeps="$long_sweeps:*AtAnyPoint*:*.AMillionNestedScopes*"
  configure_cross "$1"
  build "build-$1" "${programs[@]}"
  echo "$1 runs ${programs[*]}, without these sweeps, which the test stage runs: $sweeps"
  GTEST_FILTER=-$sweeps run_tests "build-$1" -R "^($(IFS='|' && echo "${programs[*]}"))"
}

skip_long_sweeps() {
  export GTEST_FILTER=-$long_sweeps
  echo "Left to the test stage, for time: ${GTEST_FILTER#-}"
}

# check_under_asan PRESET
check_under_asan() {
  install_packages cli tests clang
  provide_entt
  configure "$1"
  build "build-$1"
  skip_long_sweeps
  UBSAN_OPTIONS=print_stacktrace=1 run_tests "build-$1"
}

# Keeps a wine server of this checkout's own running until the stage ends, which spares each
# program seconds of start-up.
start_wine() {
  export WINEPREFIX=$PWD/build-wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='
  mkdir -p "$WINEPREFIX"
  wineserver --persistent
  trap 'wineserver --kill' EXIT
  wine wineboot &>"$WINEPREFIX/boot.log"
}
