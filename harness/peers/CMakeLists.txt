set(TARE_PEERS "" CACHE PATH "A conda environment with tracy-profiler-client and libtorch")

add_library(tare_peers STATIC job.cpp)
target_link_libraries(tare_peers PUBLIC tare_measure PRIVATE tare_system fmt::fmt)

add_library(tare_standings STATIC contestant.cpp saved_standings.cpp standings.cpp standings_report.cpp)
target_link_libraries(tare_standings PUBLIC tare_measure tare_charts PRIVATE tare_system fmt::fmt)
target_compile_definitions(tare_standings INTERFACE TARE_CONTESTANT_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/contestants/contestant.sh")

add_executable(leaderboard leaderboard.cpp)
target_link_libraries(leaderboard PRIVATE tare_standings tare_system CLI11::CLI11 fmt::fmt)
tare_optimise_lightly(tare_standings leaderboard)

add_custom_target(peers DEPENDS leaderboard tare_cli)
function(tare_peer target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE tare_peers fmt::fmt)
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    add_dependencies(peers ${target})
endfunction()

tare_peer(peer_tare tare_job.cpp)

add_library(traced_for_uftrace OBJECT range_functions.cpp)
target_compile_definitions(traced_for_uftrace PRIVATE TARE_RANGE_FUNCTIONS=traced_range_functions)
target_compile_options(traced_for_uftrace PRIVATE -pg)
set_target_properties(traced_for_uftrace PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
tare_peer(peer_uftrace uftrace.cpp range_functions.cpp $<TARGET_OBJECTS:traced_for_uftrace>)

# A sampler finds a range's function on the stack, and perf does that by frame pointers. So the
# workloads that are scored are compiled again, with those.
function(tare_sampled_peer target source)
    tare_peer(${target} ${source} range_functions.cpp ../../scenarios/models/known_mixes.cpp)
    target_compile_options(${target} PRIVATE -fno-omit-frame-pointer -fno-optimize-sibling-calls)
endfunction()
tare_sampled_peer(peer_perf perf.cpp)

# The other rivals are built only if they are asked for, and each only if it is there.
if(NOT TARE_PEERS)
    return()
endif()

find_library(TARE_GPERFTOOLS profiler)
if(TARE_GPERFTOOLS)
    tare_sampled_peer(peer_gperftools gperftools.cpp)
    target_link_libraries(peer_gperftools PRIVATE ${TARE_GPERFTOOLS})
endif()

find_library(TARE_LTTNG_UST lttng-ust)
if(TARE_LTTNG_UST)
    tare_peer(peer_lttng lttng.cpp)
    target_link_libraries(peer_lttng PRIVATE ${TARE_LTTNG_UST} lttng-ust-common ${CMAKE_DL_LIBS})
endif()

find_program(TARE_XRAY_COMPILER clang++-19)
if(TARE_XRAY_COMPILER)
    execute_process(COMMAND ${TARE_XRAY_COMPILER} -print-resource-dir OUTPUT_VARIABLE clang OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(xray ${clang}/lib/linux/libclang_rt.xray)
    set(xray_libraries ${xray} ${xray}-basic ${xray}-fdr)
    list(TRANSFORM xray_libraries APPEND -${CMAKE_SYSTEM_PROCESSOR}.a)
endif()
if(EXISTS ${xray}-${CMAKE_SYSTEM_PROCESSOR}.a)
    add_custom_command(OUTPUT traced_for_xray.o DEPENDS range_functions.cpp range_functions.hpp
        COMMAND ${TARE_XRAY_COMPILER} -std=c++20 -O3 -fPIE ${TARE_LAYOUT_FLAGS} -fxray-instrument -fxray-instruction-threshold=1
                -DTARE_RANGE_FUNCTIONS=traced_range_functions -I${PROJECT_SOURCE_DIR}
                -c ${CMAKE_CURRENT_SOURCE_DIR}/range_functions.cpp -o traced_for_xray.o)
    tare_peer(peer_xray xray.cpp range_functions.cpp ${CMAKE_CURRENT_BINARY_DIR}/traced_for_xray.o)
    target_compile_options(peer_xray PRIVATE "SHELL:-idirafter ${clang}/include")
    target_link_libraries(peer_xray PRIVATE -Wl,--whole-archive ${xray_libraries} -Wl,--no-whole-archive ${CMAKE_DL_LIBS})
endif()

function(tare_conda_peer target)
    tare_peer(${target} ${ARGN})
    # Searched last, as the environment has its own fmt.
    target_compile_options(${target} PRIVATE
        "SHELL:-idirafter ${TARE_PEERS}/include" "SHELL:-idirafter ${TARE_PEERS}/include/tracy")
    target_link_options(${target} PRIVATE LINKER:-rpath,${TARE_PEERS}/lib)
endfunction()

if(EXISTS ${TARE_PEERS}/lib/libTracyClient.so)
    tare_conda_peer(peer_tracy tracy.cpp tracy_capture.cpp network_guard.cpp)
    target_compile_definitions(peer_tracy PRIVATE TRACY_ENABLE TRACY_IMPORTS)
    target_link_libraries(peer_tracy PRIVATE ${TARE_PEERS}/lib/libTracyClient.so)
endif()

if(TARE_HAS_TORCH AND EXISTS ${TARE_PEERS}/lib/libtorch_cpu.so)
    tare_conda_peer(peer_pytorch pytorch.cpp)
    tare_conda_peer(pytorch_outputs pytorch_outputs.cpp)
    tare_conda_peer(bench_torchscript torchscript.cpp torchscript_models.cpp)
    target_link_libraries(bench_torchscript PRIVATE tare_runner tare_strategies tare::torch)
    tare_conda_peer(torch_example ../../profiler/torch/example.cpp)
    target_link_libraries(torch_example PRIVATE tare::torch)
    foreach(target peer_pytorch pytorch_outputs bench_torchscript torch_example)
        target_link_libraries(${target} PRIVATE
            ${TARE_PEERS}/lib/libtorch_cpu.so ${TARE_PEERS}/lib/libc10.so ${TARE_PEERS}/lib/libstdc++.so.6)
    endforeach()
endif()
