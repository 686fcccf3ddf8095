cmake_minimum_required(VERSION 3.21)
project(tare VERSION 0.1.0 LANGUAGES CXX)

option(TARE_BENCHMARKS "Build bench_profiler and the tare command" ${PROJECT_IS_TOP_LEVEL})
option(TARE_WERROR "Treat compiler warnings as errors" OFF)
set(TARE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL)
    set(TARE_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO if their libraries are found")
    # Timings of unoptimised code mean nothing, so that is never the default.
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
    if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
        unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
    endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include(GNUInstallDirs)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                    $<$<BOOL:${TARE_WERROR}>:-Werror>)
# Without these, a few bytes of padding elsewhere can move a loop's time by a tenth.
set(TARE_LAYOUT_FLAGS -falign-functions=64 -falign-loops=64)
add_compile_options(${TARE_LAYOUT_FLAGS})
if(TARE_SANITIZE)
    add_compile_options(-fsanitize=${TARE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${TARE_SANITIZE})
endif()
# Private headers are included by their path from here.
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)

add_subdirectory(profiler)
if(TARE_BENCHMARKS OR (PROJECT_IS_TOP_LEVEL AND TARE_TESTS))
    add_subdirectory(scenarios/nets)
endif()
if(TARE_BENCHMARKS)
    add_subdirectory(scenarios)
    add_subdirectory(harness)
endif()
if(PROJECT_IS_TOP_LEVEL AND TARE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
