# 64-bit Windows with Debian's mingw-w64. Programs run under wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(triple x86_64-w64-mingw32)
include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)
set(CMAKE_CXX_COMPILER ${triple}-g++-posix)
# An unoptimised object can have more sections than plain COFF holds.
set(CMAKE_CXX_FLAGS_INIT -Wa,-mbig-obj)
# GNU ld needs minutes for that many sections, and Debian's mingw ignores -fuse-ld=lld.
set(CMAKE_EXE_LINKER_FLAGS_INIT
  "-static -fno-use-linker-plugin -specs=${CMAKE_CURRENT_LIST_DIR}/lld.specs")
# GNU ar is slow on them too.
set(CMAKE_AR llvm-ar CACHE STRING "Makes the static libraries")
set(CMAKE_RANLIB llvm-ranlib CACHE STRING "Indexes them")
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
