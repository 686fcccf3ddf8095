# A part of use_package.cmake: the manual's C example under each standard and way of linking, and
# static programs.
file(READ ${root}/profiler/c/README.md text)
string(REGEX MATCH "```c\n([^`]*)```" found "${text}")
file(COPY ${CMAKE_CURRENT_LIST_DIR}/c DESTINATION ${WORK})
file(WRITE ${WORK}/c/example.c "${CMAKE_MATCH_1}")

# Not every toolchain has archives of the C library and zlib.
file(WRITE ${WORK}/empty.c "int main(void) { return 0; }")
execute_process(COMMAND ${C_COMPILER} -static empty.c -lz WORKING_DIRECTORY ${WORK} RESULT_VARIABLE failed)
if(NOT failed)
    set(static -static)
endif()

run(${CMAKE_COMMAND} -S c -B c/build -DCMAKE_PREFIX_PATH=${WORK}/moved -DCMAKE_C_COMPILER=${C_COMPILER} -DSTATIC=${static})
run(${CMAKE_COMMAND} --build c/build)
expect_range(parse c/build/shared)
expect_range(parse c/build/static)

set(strict -Wall -Wextra -Wpedantic -Werror)
run(${COMPILER} -std=c++11 ${strict} -x c++ c/example.c ${flags} -o as_older_cpp)
expect_range(parse ./as_older_cpp)

run(pkg-config --cflags ${description})
separate_arguments(header_flags UNIX_COMMAND "${output}")
run(${C_COMPILER} -std=c99 ${strict} -DTARE_DISABLE c/example.c ${header_flags} -o disabled)
file(REMOVE ${WORK}/trace.json)
run(./disabled)
if(EXISTS ${WORK}/trace.json)
    message(FATAL_ERROR "TARE_DISABLE still saved a trace")
endif()

# This program refers to nothing that starts or saves a recording, and its range comes before main.
file(GLOB_RECURSE description ${WORK}/moved/tare-static.pc)
run(pkg-config --cflags --libs ${description})
separate_arguments(flags UNIX_COMMAND "${output}")
file(WRITE ${WORK}/early.cpp "#include <tare/ranges.hpp>\nstruct Early { Early() { TARE_RANGE(\"early\"); } } early;\nint main() {}")
run(${COMPILER} -std=c++20 early.cpp ${static} ${flags} -o early)
expect_range(early ${CMAKE_COMMAND} -E env TARE_TRACE=trace.json ./early)

foreach(header tare.hpp ranges.hpp)
    file(WRITE ${WORK}/older.cpp "#include <tare/${header}>\nint main() { TARE_RANGE(\"a\"); }")
    execute_process(COMMAND ${COMPILER} -std=c++17 -fsyntax-only older.cpp ${header_flags}
        WORKING_DIRECTORY ${WORK} ERROR_VARIABLE errors)
    string(REGEX MATCHALL "error: [^\n]*" errors "${errors}")
    expect("${errors}" "^error: [^;]*<tare/tare.h>[^;]*$")
endforeach()
