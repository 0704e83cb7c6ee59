# cmake -DOUT=FILE -P embed.cmake: writes the report's page, with its style and script, as the
# elements of a C++ array. A string literal would be too long for MSVC.
cmake_minimum_required(VERSION 3.21)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page/report.html page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page/report.css style)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page/report.js script)
string(REPLACE "{{style}}" "${style}" page "${page}")
string(REPLACE "{{script}}" "${script}" page "${page}")
string(HEX "${page}" digits)
string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" elements "${digits}")
file(WRITE ${OUT} "${elements}")
