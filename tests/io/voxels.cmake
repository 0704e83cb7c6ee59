# The voxel world, played in one process and in several, must end the same.

function(play digest)
  execute_process(COMMAND ${PROGRAM} --saves ${FOLDER} --chunks 40 --changed 3 --digest ${ARGN}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  if(NOT output MATCHES "\n([0-9a-f]+)\r?\n$")
    message(FATAL_ERROR "no digest in: ${output}")
  endif()
  set(${digest} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE ${FOLDER})
play(straight --rounds 30)
# A new game in the same folder is the one that continues.
play(early --rounds 10)
play(middle --rounds 7 --continue)
play(continued --rounds 13 --continue --peek 39)
if(NOT continued STREQUAL straight OR early STREQUAL middle)
  message(FATAL_ERROR "straight ${straight}; in parts ${early}, ${middle}, ${continued}")
endif()

execute_process(COMMAND ${PROGRAM} --saves ${FOLDER} --continue --peek 40
  RESULT_VARIABLE status ERROR_VARIABLE complaint)
if(status EQUAL 0 OR NOT complaint MATCHES "40")
  message(FATAL_ERROR "a chunk beyond the world gave ${status}: ${complaint}")
endif()
