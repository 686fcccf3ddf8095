# tare::bench: the harness and the scenarios as one shared library, so that a user's benchmark needs
# none of their headers' dependencies.
foreach(part judge measure nets render runner scenarios stats system tables)
    set_target_properties(tare_${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(tare_${part} PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
endforeach()
tare_precompile(library tare_measure tare_nets tare_scenarios)

tare_companion(bench runner/bench.cpp)
# A user's loops call parts of the scenarios that the library itself may not.
target_link_libraries(tare_bench PRIVATE
    -Wl,--whole-archive $<TARGET_FILE:tare_scenarios> $<TARGET_FILE:tare_nets> -Wl,--no-whole-archive
    tare_runner fmt::fmt)
target_compile_options(tare_bench INTERFACE ${TARE_LAYOUT_FLAGS})

# The dispatch loops are templates, so the headers that they need go with it.
set(inner ${CMAKE_INSTALL_INCLUDEDIR}/tare/detail/bench)
target_include_directories(tare_bench PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${inner}>)
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenarios DESTINATION ${inner}
        FILES_MATCHING PATTERN *.hpp REGEX "/(gpu|models|function_builder.hpp|gradients.hpp|kernels.hpp)$" EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/profiler/record/probes.hpp ${PROJECT_SOURCE_DIR}/profiler/record/setup.hpp
        DESTINATION ${inner}/profiler/record)
install(FILES measure/clock_loops.hpp measure/profiler_adapter.hpp measure/subject.hpp
        DESTINATION ${inner}/harness/measure)
