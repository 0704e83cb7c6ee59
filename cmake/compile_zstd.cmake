# A private copy of zstd, for targets that have none installed. All its names get a prefix, as in
# hitchless_ZSTD_compress. Otherwise they would clash with a game's own zstd, or stand in for it.

function(hitchless_copy_with_prefix from to)
  file(READ ${from} text)
  foreach(start ZSTD_ ZSTDMT_ ERR_ FSE_ HIST_ HUF_ POOL_ g_debuglevel)
    string(REPLACE ${start} hitchless_${start} text "${text}")
  endforeach()
  file(CONFIGURE OUTPUT ${to} CONTENT "@text@" @ONLY)
endfunction()

# Writes a header that lets the library call the copy of `original` by the usual names.
function(hitchless_wrap_zstd_header original wrapper)
  file(READ ${original} text)
  string(REGEX MATCHALL "ZSTD_[A-Za-z0-9_]+" names "${text}")
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names REPLACE "(.+)" "#define \\1 hitchless_\\1\n")
  cmake_path(GET original FILENAME header)
  string(CONCAT text "#include \"lib/${header}\"\n" ${names})
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "@text@" @ONLY)
endfunction()

# Defines hitchless_zstd, whose object becomes part of the library. It compiles as C++, which zstd
# supports, so that neither a toolchain nor an embedding project has to enable C.
function(hitchless_compile_zstd folder)
  if(NOT EXISTS ${folder}/lib/zstd.h)
    message(FATAL_ERROR "${folder} is not a zstd source tree: it has no lib/zstd.h")
  endif()
  set(copy ${PROJECT_BINARY_DIR}/private_zstd)
  file(GLOB files RELATIVE ${folder} ${folder}/lib/zstd*.h ${folder}/lib/common/*.[ch]
    ${folder}/lib/compress/*.[ch] ${folder}/lib/decompress/*.[ch])
  foreach(file IN LISTS files)
    hitchless_copy_with_prefix(${folder}/${file} ${copy}/${file})
  endforeach()
  foreach(header zstd.h zstd_errors.h)
    hitchless_wrap_zstd_header(${folder}/lib/${header} ${copy}/${header})
  endforeach()

  # One unit, which zstd also supports. Its xxHash is then inline, and so private too.
  list(FILTER files INCLUDE REGEX "\\.c$")
  list(REMOVE_ITEM files lib/common/xxhash.c)
  list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"\n")
  string(CONCAT unit ${files})
  file(CONFIGURE OUTPUT ${copy}/zstd.cpp CONTENT "@unit@" @ONLY)

  add_library(hitchless_zstd OBJECT ${copy}/zstd.cpp)
  set_target_properties(hitchless_zstd PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_compile_options(hitchless_zstd PRIVATE -w)
  target_compile_definitions(hitchless_zstd PRIVATE XXH_INLINE_ALL hitchless_ZSTD_DISABLE_ASM
    hitchless_ZSTD_TRACE=0 $<$<CONFIG:Debug>:hitchless_ZSTD_NO_INLINE>)
  target_include_directories(hitchless_internals SYSTEM INTERFACE ${copy})
endfunction()
