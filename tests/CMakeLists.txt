set(needed REQUIRED)
if(TARE_TESTS STREQUAL AUTO)
    set(needed QUIET)
endif()
find_package(GTest CONFIG ${needed})
find_package(rapidcheck ${needed})
find_package(nlohmann_json ${needed})
find_package(SQLite3 ${needed})
if(NOT TARGET GTest::gmock_main OR NOT rapidcheck_FOUND OR NOT TARGET tare::analysis)
    set(level STATUS)
    if(needed STREQUAL REQUIRED)
        set(level FATAL_ERROR)
    endif()
    message(${level} "No tests without GoogleMock, RapidCheck, nlohmann_json, simdjson and SQLite; ci/test.sh installs them")
    return()
endif()
find_package(ZLIB REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_definitions(TARE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# The tests' own code compiles faster so. What they test is optimised as it ships, and so
# are the tests of the inlined hot path, and the programs that put it under load.
add_compile_options(-O0)
if(TARE_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Checks as calls compile faster. Of the tests' own code, UBSan checks only the files named below.
    add_compile_options(--param=asan-instrumentation-with-call-threshold=0 -fno-sanitize=undefined -g0)
    set(all_checks -fsanitize=${TARE_SANITIZE} -g1)
endif()
set_source_files_properties(profiler/conformance_test.cpp profiler/threads_test.cpp profiler/inline_ranges.cpp
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;${all_checks}")
set_source_files_properties(harness/history_test.cpp PROPERTIES COMPILE_OPTIONS -O1)  # It simulates years.
set_source_files_properties(profiler/load_host.cpp profiler/streaming_host.cpp profiler/unruly_host.cpp harness/large_program.cpp
    harness/server_program.cpp
    PROPERTIES COMPILE_OPTIONS "$<IF:$<CONFIG:Release>,-O3,-O1>;${all_checks}")

# `cases` is how many cases each property gets.
function(tare_tests target cases)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE GTest::gmock_main nlohmann_json::nlohmann_json Threads::Threads)
    if(NOT TARE_SANITIZE)
        gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
            PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1 max_success=${cases}")
        return()
    endif()
    # A sanitized process is slow to start, so each runs many tests. Properties get a fifth of their cases.
    math(EXPR cases "${cases} / 5")
    foreach(shard RANGE 7)
        add_test(NAME ${target}.Shard${shard} COMMAND ${target} --gtest_brief=1)
        set_tests_properties(${target}.Shard${shard} PROPERTIES TIMEOUT 600
            ENVIRONMENT "RC_PARAMS=seed=1 max_success=${cases};GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard}")
    endforeach()
endfunction()

add_executable(test_host profiler/host.cpp)
target_link_libraries(test_host PRIVATE tare::tare Threads::Threads)
foreach(host load_host locking_allocator streaming_host unruly_host)
    add_executable(${host} profiler/${host}.cpp)
    target_link_libraries(${host} PRIVATE tare::tare Threads::Threads)
endforeach()
add_executable(older_kernel profiler/older_kernel.cpp)
add_library(test_plugin MODULE profiler/plugin.cpp)
set_target_properties(test_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(test_plugin PRIVATE tare::tare)

file(GLOB profiler_sources CONFIGURE_DEPENDS profiler/*_test.cpp profiler/inline_ranges.cpp scenarios/nets_test.cpp)
if(TARE_SANITIZE STREQUAL thread)
    # Only the files that start a thread, or have tare start one.
    foreach(source IN LISTS profiler_sources)
        file(STRINGS ${source} signs REGEX "std::j?thread|_HOST|whole_programs|NetTracer|Executor|PollingThread|sampling_mode|inline_ranges")
        if(NOT signs)
            list(REMOVE_ITEM profiler_sources ${source})
        endif()
    endforeach()
endif()
tare_tests(profiler_tests 100 ${profiler_sources})
target_link_libraries(profiler_tests PRIVATE tare_nets tare_strategies tare::analysis rapidcheck ${sqlite} ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(profiler_tests PRIVATE
    TARE_LOAD_HOST="$<TARGET_FILE:load_host>"
    TARE_LOCKING_ALLOCATOR="$<TARGET_FILE:locking_allocator>"
    TARE_PROFILED_ALLOCATOR="$<TARGET_FILE:profiled_allocator>"
    TARE_PROJECT_VERSION="${PROJECT_VERSION}"
    TARE_OLDER_KERNEL="$<TARGET_FILE:older_kernel>"
    TARE_UNRULY_HOST="$<TARGET_FILE:unruly_host>"
    TARE_STREAMING_HOST="$<TARGET_FILE:streaming_host>"
    TARE_TEST_HOST="$<TARGET_FILE:test_host>"
    TARE_TEST_PLUGIN="$<TARGET_FILE:test_plugin>")
add_dependencies(profiler_tests
    load_host locking_allocator older_kernel profiled_allocator streaming_host test_host test_plugin unruly_host)

# ci/perfetto.sh builds and runs it.
add_executable(perfetto_check EXCLUDE_FROM_ALL viewer/perfetto_test.cpp harness/browser.cpp)
target_link_libraries(perfetto_check PRIVATE GTest::gmock_main nlohmann_json::nlohmann_json tare::analysis ${sqlite} Threads::Threads)

add_executable(disabled profiler/disabled.cpp)
target_include_directories(disabled PRIVATE ${PROJECT_SOURCE_DIR}/profiler/include)
target_compile_options(disabled PRIVATE -O0)
add_test(NAME Api.TareDisableRemovesTheMacros COMMAND disabled)

add_executable(profiled_allocator profiler/profiled_allocator.cpp)
target_link_libraries(profiled_allocator PRIVATE tare::tare Threads::Threads)
add_test(NAME Api.TheHostsAllocatorMayHoldRanges COMMAND profiled_allocator)
set_tests_properties(Api.TheHostsAllocatorMayHoldRanges PROPERTIES TIMEOUT 60)

# The sanitizers replace malloc themselves.
if(NOT TARE_SANITIZE)
    add_executable(profiled_free profiler/profiled_free.cpp)
    target_link_libraries(profiled_free PRIVATE tare::tare Threads::Threads)
    add_test(NAME Api.RecordingNeverCallsTheHostsAllocator COMMAND profiled_free)
    set_tests_properties(Api.RecordingNeverCallsTheHostsAllocator PROPERTIES TIMEOUT 60)
    add_test(NAME Package.TheLibrariesThatAHostLoadsStaySmall
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check_libraries.sh $<TARGET_FILE:tare>
                $<$<TARGET_EXISTS:tare_nvtx_collector>:${PROJECT_BINARY_DIR}/profiler/libtare_nvtx_collector.so>
        COMMAND_EXPAND_LISTS)
endif()

target_sources(profiler_tests PRIVATE
    cuda/without_toolkit_test.cpp ../profiler/cuda/absent.cpp ../profiler/nvtx/absent.cpp)
if(TARE_HAS_CUDA)
    add_executable(nvtx_program cuda/nvtx_program.cpp)
    target_link_libraries(nvtx_program PRIVATE tare::nvtx tare_toolkit_headers Threads::Threads)
    add_library(gpu_cases OBJECT cuda/gpu_test.cpp)
    target_link_libraries(gpu_cases PRIVATE tare::tare tare_toolkit_headers GTest::gmock)

    tare_tests(cuda_tests 0 cuda/cuda_mode_test.cpp cuda/cudart_double.cpp cuda/nvtx_test.cpp)
    target_link_libraries(cuda_tests PRIVATE gpu_cases tare_cuda_code tare_nvtx_code tare::analysis)
    target_compile_definitions(cuda_tests PRIVATE
        TARE_COLLECTOR="$<TARGET_FILE:tare_nvtx_loader>"
        TARE_NVTX_PROGRAM="$<TARGET_FILE:nvtx_program>")
    add_dependencies(cuda_tests nvtx_program tare_nvtx_loader)
endif()

# What ci/sanitize.sh builds.
add_custom_target(sanitized_tests DEPENDS profiler_tests disabled)
if(TARE_HAS_CUDA)
    add_dependencies(sanitized_tests cuda_tests)
endif()

if(NOT TARE_BENCHMARKS)
    return()
endif()

set(reader_sources harness/pooling_test.cpp harness/results_test.cpp harness/stored_files_test.cpp)
tare_tests(reader_tests 0 ${reader_sources})
target_link_libraries(reader_tests PRIVATE tare_readers)
add_dependencies(sanitized_tests reader_tests)

tare_tests(scenarios_tests 20000
    scenarios/models_test.cpp
    scenarios/runtime_test.cpp
    scenarios/schema_test.cpp)
target_link_libraries(scenarios_tests PRIVATE tare_scenarios rapidcheck)

if(TARE_HAS_PYTHON)
    Python_add_library(python_extension MODULE python/extension.cpp)
    target_link_libraries(python_extension PRIVATE tare::tare)
    set_target_properties(python_extension PROPERTIES OUTPUT_NAME extension LIBRARY_OUTPUT_DIRECTORY python)
    foreach(part command functions ranges torch)
        add_test(NAME Python.${part} COMMAND Python::Interpreter -B -m unittest --verbose test_${part}
            WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python)
        set_tests_properties(Python.${part} PROPERTIES TIMEOUT 600 ENVIRONMENT
            "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_BINARY_DIR}/python;TARE_COMMAND=$<TARGET_FILE:tare_cli>")
    endforeach()
endif()

add_executable(broken_suite harness/broken_suite.cpp)
target_link_libraries(broken_suite PRIVATE tare_baseline)

add_executable(own_bench harness/own_bench.cpp)
target_link_libraries(own_bench PRIVATE tare::bench Threads::Threads)

find_package(benchmark REQUIRED)
add_executable(scripted_benchmark harness/scripted_benchmark.cpp)
add_executable(awkward_benchmark harness/awkward_benchmark.cpp)
add_executable(parser_benchmark harness/parser_benchmark.cpp)
add_executable(slower_parser_benchmark harness/parser_benchmark.cpp)
target_compile_definitions(slower_parser_benchmark PRIVATE SLOWER)
set(other_benchmarks scripted_benchmark awkward_benchmark parser_benchmark slower_parser_benchmark)
foreach(program IN LISTS other_benchmarks)
    target_link_libraries(${program} PRIVATE benchmark::benchmark)
endforeach()

# Tracy's guard, on a program that has no Tracy.
add_executable(guarded_program harness/rank_program.cpp ../harness/peers/network_guard.cpp)
target_link_libraries(guarded_program PRIVATE tare::tare)
foreach(program large_program plain_program rank_program server_program)
    add_executable(${program} harness/${program}.cpp)
    target_link_libraries(${program} PRIVATE tare::tare)
endforeach()

file(GLOB harness_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS harness/*_test.cpp)
list(REMOVE_ITEM harness_sources ${reader_sources} harness/record_test.cpp)
tare_tests(harness_tests 100 ${harness_sources} harness/browser.cpp)
target_link_libraries(harness_tests PRIVATE
    tare_accuracy_family tare_alloc_family tare_ladder_family tare_schema_family tare_cost tare_site tare_standings tare_system)
target_compile_definitions(harness_tests PRIVATE
    TARE_AWKWARD="$<TARGET_FILE:awkward_benchmark>"
    TARE_BENCH="$<TARGET_FILE:bench_profiler>"
    TARE_BROKEN_SUITE="$<TARGET_FILE:broken_suite>"
    TARE_GUARDED="$<TARGET_FILE:guarded_program>"
    TARE_LARGE_PROGRAM="$<TARGET_FILE:large_program>"
    TARE_LEADERBOARD="$<TARGET_FILE:leaderboard>"
    TARE_OWN_BENCH="$<TARGET_FILE:own_bench>"
    TARE_PARSER="$<TARGET_FILE:parser_benchmark>"
    TARE_PLAIN_PROGRAM="$<TARGET_FILE:plain_program>"
    TARE_RANK_PROGRAM="$<TARGET_FILE:rank_program>"
    TARE_SCRIPTED="$<TARGET_FILE:scripted_benchmark>"
    TARE_SCRIPTS="${PROJECT_SOURCE_DIR}/ci/"
    TARE_SERVER_PROGRAM="$<TARGET_FILE:server_program>"
    TARE_SLOWER_PARSER="$<TARGET_FILE:slower_parser_benchmark>"
    TARE_COMMAND="$<TARGET_FILE:tare_cli>")
add_dependencies(harness_tests bench_profiler broken_suite guarded_program leaderboard own_bench peer_tare plain_program rank_program
    large_program server_program ${other_benchmarks} tare_cli)

add_test(NAME ResultsPage.IsWhatTheSavedRunsGive COMMAND results_page ${PROJECT_SOURCE_DIR} --check)
add_dependencies(harness_tests results_page)

enable_language(C)
find_package(Lua 5.4 EXACT QUIET)
if(LUA_FOUND)
    add_executable(profile_lua ../profiler/c/examples/profile_lua.c)
    set_target_properties(profile_lua PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_include_directories(profile_lua SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
    target_link_libraries(profile_lua PRIVATE tare::c ${LUA_LIBRARIES})
    add_dependencies(harness_tests profile_lua)
endif()
target_compile_definitions(harness_tests PRIVATE TARE_PROFILE_LUA="$<$<TARGET_EXISTS:profile_lua>:${CMAKE_CURRENT_BINARY_DIR}/profile_lua>")

if(TARE_HAS_CUDA)
    target_sources(harness_tests PRIVATE harness/record_test.cpp)
    target_compile_definitions(harness_tests PRIVATE
        TARE_NVTX_PROGRAM="$<TARGET_FILE:nvtx_program>" TARE_TEST_HOST="$<TARGET_FILE:test_host>")
    add_dependencies(harness_tests nvtx_program test_host)

    add_executable(gpu_tests)
    target_link_libraries(gpu_tests PRIVATE gpu_cases tare::cuda tare_gpu_work GTest::gmock_main)
    gtest_discover_tests(gpu_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX Real)
endif()

add_test(NAME Package.TheManualsExamplesRunAgainstAMovedInstall
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/package
            -DNVTX_PROGRAM=$<$<TARGET_EXISTS:nvtx_program>:${CMAKE_CURRENT_BINARY_DIR}/nvtx_program>
            -DCOMPILER=${CMAKE_CXX_COMPILER} -DC_COMPILER=${CMAKE_C_COMPILER} -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/package/use_package.cmake)
