set(TARE_PEERS "" CACHE PATH "A conda environment with tracy-profiler-client and libtorch")

add_library(tare_peers STATIC fresh_process.cpp peer_suite.cpp)
target_link_libraries(tare_peers PUBLIC tare_suite PRIVATE tare_system fmt::fmt)

add_executable(peers_table peers_table.cpp)
target_link_libraries(peers_table PRIVATE tare_report fmt::fmt)

if(NOT TARE_PEERS)
    return()
endif()

# Searched last, as the environment has its own fmt.
set(includes "SHELL:-idirafter ${TARE_PEERS}/include" "SHELL:-idirafter ${TARE_PEERS}/include/tracy")
function(tare_peer target)
    add_executable(${target} ${ARGN})
    target_compile_options(${target} PRIVATE ${includes})
    target_link_libraries(${target} PRIVATE tare_peers fmt::fmt)
    target_link_options(${target} PRIVATE LINKER:-rpath,${TARE_PEERS}/lib)
endfunction()

tare_peer(peer_tracy tracy.cpp network_guard.cpp)
target_compile_definitions(peer_tracy PRIVATE TRACY_ENABLE TRACY_IMPORTS)
target_link_libraries(peer_tracy PRIVATE ${TARE_PEERS}/lib/libTracyClient.so)

tare_peer(peer_pytorch pytorch.cpp)
tare_peer(pytorch_outputs pytorch_outputs.cpp)
foreach(target peer_pytorch pytorch_outputs)
    target_link_libraries(${target} PRIVATE
        ${TARE_PEERS}/lib/libtorch_cpu.so ${TARE_PEERS}/lib/libc10.so ${TARE_PEERS}/lib/libstdc++.so.6)
endforeach()

add_custom_target(peers DEPENDS peer_tracy peer_pytorch pytorch_outputs peers_table)
