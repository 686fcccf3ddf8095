# Installs the build, moves it, and builds and runs the README's example against it.
macro(run)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

file(REMOVE_RECURSE ${WORK})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/CMakeLists.txt DESTINATION ${WORK}/user)
file(READ ${CMAKE_CURRENT_LIST_DIR}/../../README.md readme)
if(NOT readme MATCHES "```cpp\n([^`]*)```")
    message(FATAL_ERROR "the README has no example")
endif()
file(WRITE ${WORK}/user/example.cpp "${CMAKE_MATCH_1}")

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/installed)
file(RENAME ${WORK}/installed ${WORK}/moved)
run(${CMAKE_COMMAND} -S user -B user/build -DCMAKE_PREFIX_PATH=${WORK}/moved
    -DCMAKE_CXX_COMPILER=${COMPILER})
run(${CMAKE_COMMAND} --build user/build)
run(user/build/user)
run(moved/bin/tare --version)
run(moved/bin/bench_profiler --benchmark_list_tests --benchmark_filter=ladder/tare/empty)

file(READ ${WORK}/trace.json trace)
string(JSON name GET "${trace}" traceEvents 1 name)
if(NOT name STREQUAL "load")
    message(FATAL_ERROR "the example's first range is \"${name}\", not \"load\"")
endif()
