# Gives a WebAssembly program the stack that reading needs at the default Limits::max_depth.
# Installed, so that the package does the same.

# Sets `result` to the link settings of the folder, of its targets and of the folders below.
function(hitchless_link_settings folder result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  set(settings "")
  foreach(variable CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS CMAKE_EXE_LINKER_FLAGS_${type})
    get_directory_property(value DIRECTORY ${folder} DEFINITION ${variable})
    string(APPEND settings " ${value}")
  endforeach()
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    foreach(property LINK_FLAGS LINK_FLAGS_${type} LINK_OPTIONS LINK_LIBRARIES
        INTERFACE_LINK_OPTIONS INTERFACE_LINK_LIBRARIES)
      get_property(value TARGET ${target} PROPERTY ${property})
      string(APPEND settings " ${value}")
    endforeach()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(below IN LISTS folders)
    hitchless_link_settings(${below} value)
    string(APPEND settings " ${value}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

# The last size on the command line counts, and a library's options follow the program's. So ours
# is withdrawn if the game names one: it would shrink a larger stack without a word.
function(hitchless_yield_to_the_games_stack)
  hitchless_link_settings(${CMAKE_SOURCE_DIR} settings)
  if(settings MATCHES "-s[ ;]*(STACK_SIZE|TOTAL_STACK)=")
    set_property(TARGET hitchless::wasm_stack PROPERTY INTERFACE_LINK_OPTIONS "")
  endif()
endfunction()

set(hitchless_wasm_stack_size 2MB)
if(NOT TARGET hitchless::wasm_stack)
  add_library(hitchless::wasm_stack INTERFACE IMPORTED GLOBAL)
  # Until then the default was 5 MB. Now it is 64 KB.
  if(NOT EMSCRIPTEN_VERSION VERSION_LESS 3.1.27)
    target_link_options(hitchless::wasm_stack INTERFACE -sSTACK_SIZE=${hitchless_wasm_stack_size})
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL hitchless_yield_to_the_games_stack)
  endif()
endif()
