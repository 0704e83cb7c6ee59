# What every stage starts with. It leaves the shell in the repository's root.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

install_packages ci library
export LC_ALL=C.UTF-8
export CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_DEPEND=1 # A miss then costs no second pass of the preprocessor.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 # Other checkouts and build folders share the hits.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# One batch for each target, as in the test presets.
unity=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)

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

# Builds the optimised library and programs in build-release.
build_release() {
  install_packages cli tests bench
  configure default -B build-release -DHITCHLESS_WERROR=ON "${unity[@]}" \
    -DHITCHLESS_TESTS_ONLY='^core/(blocks/|write/writer_|read/unpack_|mapping/reuse_)'
  build_matching build-release 'hitchless|(meter|cli|bench|examples/(demo|dungeon|rollback|voxels))/all'
}

# run_tests FOLDER [CTEST_ARGUMENT...]: prints what failed or was skipped, and the summary.
run_tests() {
  ctest --output-on-failure --no-tests=error --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --test-dir "$@" |
    grep --line-buffered -avE '^ +Start +[0-9]+: |^ *[0-9]+/[0-9]+ Test .* Passed +0\.[0-9]+ sec$'
}

# Under a sanitizer or an emulator these take minutes. The stage test runs them.
skip_long_sweeps() {
  local sweeps=(
    'StorePowerCut.*'
    '*StoreModel*'
    '*.*HundredsOfKills*'
    '*.EveryOtherValueOfEveryByte*'
    '*.AHeapThatFailsAtAnyPoint*'
  )
  echo "Left to the stage test, for time: ${sweeps[*]}"
  local IFS=:
  export GTEST_FILTER="-${sweeps[*]}"
}

# check_cross PRESET PROGRAM...: builds and runs those test programs and the golden saves' check.
check_cross() {
  local programs=("${@:2}" golden)
  configure_cross "$1"
  build "build-$1" "${programs[@]}"
  skip_long_sweeps
  run_tests "build-$1" -R "^($(IFS='|' && echo "${programs[*]}"))"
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
