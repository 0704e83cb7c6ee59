# Two peers that roll back must end alike, and a planted bug must be traced to its field.

foreach(arguments "" "--seed;2;--delay;9")
  execute_process(COMMAND ${PROGRAM} ${arguments} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(peer "rolled back [1-9][0-9]* times, and ends with hash ([0-9a-f]+)")
  if(NOT output MATCHES "${peer}.*${peer}" OR NOT CMAKE_MATCH_1 STREQUAL CMAKE_MATCH_2)
    message(FATAL_ERROR "the peers did not roll back and agree: ${output}")
  endif()
endforeach()

execute_process(COMMAND ${PROGRAM} --bug OUTPUT_VARIABLE output RESULT_VARIABLE result)
if(NOT result EQUAL 1 OR NOT output MATCHES "parted in frame [0-9]+:\r?\n~ game/shots/[0-9]+/power: ")
  message(FATAL_ERROR "the bug was not traced (${result}): ${output}")
endif()
