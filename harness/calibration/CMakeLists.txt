# Programs and histories whose true differences are known.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/calibration)

add_executable(known_paired known_paired.cpp)
target_link_libraries(known_paired PRIVATE tare_suite)
add_executable(known_history known_history.cpp)
target_link_libraries(known_history PRIVATE tare_history tare_system fmt::fmt)
add_custom_target(calibration DEPENDS known_history known_paired tare_cli bench_profiler)

add_library(known_work OBJECT known_work.cpp)
target_link_libraries(known_work PUBLIC tare_scenarios benchmark::benchmark_main)
set(builds base plus_0 plus_1 plus_2 plus_5)
set(percents 0 0 1 2 5)
foreach(build percent IN ZIP_LISTS builds percents)
    file(CONFIGURE OUTPUT ${build}.cpp CONTENT "extern const int extra_percent = @percent@;\n" @ONLY)
    add_executable(known_${build} ${CMAKE_CURRENT_BINARY_DIR}/${build}.cpp)
    target_link_libraries(known_${build} PRIVATE known_work)
    add_dependencies(calibration known_${build})
endforeach()
