# Every package that the project uses, by purpose. Source this from the repository's root.
# shellcheck shell=bash

declare -A package_groups=(
  [library]="g++ cmake ninja-build pkg-config libconcurrentqueue-dev libxxhash-dev libzstd-dev
             libhwy-dev libsodium-dev"
  [cli]="libcli11-dev rapidjson-dev libprotobuf-dev locales python3"
  [tests]="libgtest-dev libglm-dev libcereal-dev"
  [bench]="libbenchmark-dev libcereal-dev libflatbuffers-dev flatbuffers-compiler
           flatbuffers-compiler-dev libmsgpack-cxx-dev libprotobuf-dev protobuf-compiler
           rapidjson-dev libsqlite3-dev libleveldb-dev python3"
  [ci]="ccache git python3"
  [lint]="clang-format-19 clang-tidy-22"
  [clang]="clang libclang-rt-dev llvm"
  [libcxx]="clang-19 libclang-rt-19-dev libc++-19-dev libc++abi-19-dev googletest"
  [cross]="googletest xz-utils"
  [wasm]="emscripten node-acorn nodejs"
  [powerpc]="g++-powerpc-linux-gnu qemu-user"
  [arm64]="g++-aarch64-linux-gnu qemu-user"
  [windows]="g++-mingw-w64-x86-64-posix lld llvm wine wine64"
  [x11]="libx11-dev"
  [browser]="chromium nodejs"
  [npm]="npm"
  [reader]="python3-nacl python3-xxhash python3-zstandard"
  [sandbox]="libbox2d-dev libsdl2-dev libsdl2-gfx-dev"
)

# Holds what is downloaded rather than installed.
downloads=$PWD/build-downloads

apt_as_root() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600 "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

# install_packages GROUP...: installs those packages of the groups that are missing.
install_packages() {
  local group package missing=()
  for group in "$@"; do
    for package in ${package_groups[$group]}; do
      if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
        missing+=("$package")
      fi
    done
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here; going on as if the equivalents of these were installed: ${missing[*]}"
    return 0
  fi
  echo "Installing ${missing[*]}"
  (
    flock 9 # CI's stages run side by side, and apt's update does not wait for another.
    # One unreachable third-party list fails the update, though the lists that matter arrived.
    apt_as_root update || true
    apt_as_root install -y --no-install-recommends "${missing[@]}"
  ) 9<scripts/packages.sh
}

# Lets CMake find EnTT, which Debian lacks, by taking its headers from conda-forge.
provide_entt() {
  local prefix=$downloads/entt
  mkdir -p "$downloads"
  (
    flock 9
    if [[ -d $prefix/include/entt ]]; then
      exit 0
    elif ! command -v micromamba >/dev/null; then
      echo "No micromamba to fetch EnTT with: its test is skipped unless EnTT is installed."
    elif ! micromamba create -q -y -p "$prefix" -c conda-forge --no-deps entt=3.16; then
      echo "micromamba could not fetch EnTT: its test is skipped unless EnTT is installed."
    fi
  ) 9<"$downloads"
  export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

# Unpacks the distribution's zstd sources into $downloads/zstd, for targets that have no zstd.
# apt works on a private copy of its source lists, so the system's stay as they are.
provide_zstd_sources() {
  [[ ! -f $downloads/zstd/lib/zstd.h ]] || return 0
  local apt=$downloads/apt list release
  rm -rf "$apt"
  mkdir -p "$apt/lists/partial" "$apt/sources" "$downloads/zstd"
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    if grep -qsE "[[:space:]]$release([[:space:]]|$)" "$list"; then
      sed -E 's/^(Types: )?deb( |$)/\1deb-src\2/' "$list" >"$apt/sources/${list##*/}"
    fi
  done
  local options=(-qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$apt/sources"
    -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt")
  apt-get "${options[@]}" update
  (cd "$apt" && apt-get "${options[@]}" source --download-only "libzstd/$release")
  tar -xf "$apt"/libzstd_*.orig.tar.?z -C "$downloads/zstd" --strip-components 1
  rm -rf "$apt"
}
