# A game that is played through every step of examples/moving_over goes as it does with cereal alone.

# Plays a turn, and checks the whole output against the pattern.
function(play step slot)
  string(CONCAT pattern ${ARGN})
  execute_process(COMMAND ${${step}} ${FOLDER} ${slot} OUTPUT_VARIABLE output
    COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\r" "" output "${output}")
  if(NOT output MATCHES "^${pattern}$")
    message(FATAL_ERROR "${step} printed:\n${output}and not:\n${pattern}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE ${FOLDER})
foreach(turn RANGE 1 6)
  play(cereal ada "turn ${turn}: [^\n]+\n")
  set(turn${turn} "${output}")
endforeach()

file(REMOVE_RECURSE ${FOLDER})
play(cereal ada ${turn1})
play(cereal ada ${turn2})
file(SHA256 ${FOLDER}/ada.bin original)

# The first launch imports, and the second does not.
play(bridged "old ada" "imported ada.bin\n" ${turn3})
play(bridged "old ada" ${turn4})

# A crash after the slot was written left no mark. The progress since then stays.
file(REMOVE ${FOLDER}/imported/ada)
play(described "old ada" "imported ada.bin\n" ${turn5})
play(described "old ada" ${turn6})

# A slot that the player deleted stays away. After a crash before it was written, it comes.
file(REMOVE_RECURSE ${FOLDER}/saves)
play(bridged "old ada" ${turn1})
file(REMOVE_RECURSE ${FOLDER}/saves ${FOLDER}/imported)
play(bridged "old ada" "imported ada.bin\n" ${turn3})

# A damaged save gets no slot, and stops nothing. It comes once it has been restored.
foreach(damaged "" "cut" "not a save, though it is long enough for one")
  file(WRITE ${FOLDER}/bo.bin "${damaged}")
  play(bridged other "could not import bo.bin: [^\n]+\nturn [^\n]+\n")
  file(READ ${FOLDER}/bo.bin kept)
  if(NOT kept STREQUAL damaged)
    message(FATAL_ERROR "the damaged save was changed")
  endif()
endforeach()
file(REMOVE ${FOLDER}/bo.bin)
play(cereal bo ${turn1})
play(described "old bo" "imported bo.bin\n" ${turn2})

file(SHA256 ${FOLDER}/ada.bin kept)
if(NOT kept STREQUAL original)
  message(FATAL_ERROR "the original was changed")
endif()
