# Programs and histories whose true differences are known.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/calibration)

add_executable(known_paired known_paired.cpp)
target_link_libraries(known_paired PRIVATE tare_suite)
add_executable(known_history known_history.cpp)
target_link_libraries(known_history PRIVATE tare_history tare_system fmt::fmt)
add_executable(known_nights known_nights.cpp)
target_link_libraries(known_nights PRIVATE tare_history fmt::fmt)
add_custom_target(calibration DEPENDS known_history known_nights known_paired tare_cli bench_profiler)

add_library(known_work OBJECT known_work.cpp)
target_link_libraries(known_work PUBLIC tare_scenarios benchmark::benchmark_main)
add_library(known_bench OBJECT known_bench.cpp)
target_link_libraries(known_bench PUBLIC tare::bench)

# known_build(NAME CODE PERCENT): the object library CODE, linked with that value of extra_percent.
function(known_build name code percent)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "extern const int extra_percent = @percent@;\n" @ONLY)
    add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    target_link_libraries(${name} PRIVATE ${code})
    add_dependencies(calibration ${name})
endfunction()

known_build(known_base known_work 0)
foreach(percent 0 1 2 5)
    known_build(known_plus_${percent} known_work ${percent})
endforeach()
foreach(percent 0 5 25)
    known_build(known_bench_plus_${percent} known_bench ${percent})
endforeach()

add_executable(known_copies known_copies.cpp)
target_link_libraries(known_copies PRIVATE tare::bench)
add_dependencies(calibration known_copies)
add_executable(agreement agreement.cpp)
target_link_libraries(agreement PRIVATE tare_report fmt::fmt)
add_dependencies(calibration agreement)
