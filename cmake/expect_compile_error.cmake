# A script: passes if COMPILER rejects SOURCE with the text on its first line, `// error: TEXT`,
# and with no other error or long backtrace to bury it.

file(READ ${SOURCE} text)
if(NOT text MATCHES "^// error: ([^\r\n]+)")
  message(FATAL_ERROR "${SOURCE} does not start with `// error: TEXT`")
endif()
set(expected "${CMAKE_MATCH_1}")
string(LENGTH "${expected}" length)
if(length LESS 15)
  message(FATAL_ERROR "\"${expected}\" would match other errors. Quote the message or the declaration.")
endif()

list(TRANSFORM INCLUDE_FOLDERS PREPEND -I)
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only ${INCLUDE_FOLDERS} ${SOURCE}
  RESULT_VARIABLE status ERROR_VARIABLE diagnostics)
string(FIND "${diagnostics}" "${expected}" position)
string(REGEX MATCHALL " error: " errors "${diagnostics}")
list(LENGTH errors error_count)
# g++ adds three lines for each macro on the way, which only the 257th field has many of.
string(REGEX REPLACE "[^\n]*note: in (expansion|definition) of macro[^\n]*\n[^\n]*\n[^\n]*\n" ""
  without_macros "${diagnostics}")
string(REGEX REPLACE "[^\n]" "" line_ends "${without_macros}")
string(LENGTH "${line_ends}" line_count)
if(status EQUAL 0)
  message(FATAL_ERROR "${SOURCE} compiled")
elseif(position EQUAL -1)
  message(FATAL_ERROR "The compiler did not say \"${expected}\":\n${diagnostics}")
elseif(error_count GREATER 1)
  message(FATAL_ERROR "The compiler gave ${error_count} errors, not one:\n${diagnostics}")
elseif(line_count GREATER 60)
  message(FATAL_ERROR "The error takes ${line_count} lines:\n${diagnostics}")
endif()
