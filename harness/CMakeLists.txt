find_package(benchmark 1.7.1 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(SQLite3 REQUIRED)

add_library(tare_stats STATIC
    stats/clock_step.cpp
    stats/estimate.cpp
    stats/segments.cpp
    stats/shifts.cpp
    stats/spread.cpp
    stats/verdict.cpp)
target_link_libraries(tare_stats PRIVATE Boost::headers)

add_library(tare_system STATIC system/files.cpp system/page_cache.cpp system/process.cpp)
target_link_libraries(tare_system PRIVATE tare::tare fmt::fmt)

add_library(tare_runs STATIC
    runs/benchmark_csv.cpp
    runs/benchmark_json.cpp
    runs/csv_table.cpp
    runs/json_document.cpp
    runs/judgement.cpp
    runs/library_rows.cpp
    runs/metric.cpp
    runs/platform.cpp
    runs/results.cpp
    runs/run.cpp
    runs/text_file.cpp)
target_link_libraries(tare_runs PUBLIC tare_stats PRIVATE tare::tare fmt::fmt nlohmann_json::nlohmann_json)

add_library(tare_compare STATIC
    compare/budgets.cpp
    compare/comparison.cpp
    compare/live_run.cpp
    compare/program.cpp
    compare/ranking.cpp)
target_link_libraries(tare_compare PUBLIC tare_runs PRIVATE tare_system fmt::fmt nlohmann_json::nlohmann_json)

add_library(tare_history STATIC
    history/date.cpp
    history/findings.cpp
    history/history.cpp
    history/record.cpp
    history/store.cpp
    history/stored_formats.cpp)
target_link_libraries(tare_history
    PUBLIC tare_runs
    PRIVATE tare_system tare::tare fmt::fmt nlohmann_json::nlohmann_json)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/filter.js)
file(READ report/filter.js script)
file(CONFIGURE OUTPUT ${generated}/filter_script.hpp
     CONTENT "inline constexpr const char* filter_script = R\"js(@script@)js\";\n" @ONLY)

add_library(tare_report STATIC
    report/change_cells.cpp
    report/comparison_report.cpp
    report/dashboard.cpp
    report/history_report.cpp
    report/html.cpp
    report/markdown.cpp
    report/ranking_report.cpp
    report/records.cpp
    report/run_charts.cpp
    report/run_report.cpp
    report/series_graph.cpp
    report/summary_report.cpp
    report/svg.cpp
    report/table.cpp
    report/text.cpp)
target_include_directories(tare_report PRIVATE ${generated})
target_link_libraries(tare_report PUBLIC tare_compare tare_history tare::tare PRIVATE tare_system fmt::fmt)
# GCC 12 imagines overflows and unset members in a vector of variants that may hold a string.
target_compile_options(tare_report PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow;-Wno-maybe-uninitialized>")
# It also imagines an overlap when a literal is put before a string.
target_compile_options(tare_report PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
list(JOIN TARE_LAYOUT_FLAGS " " layout_flags)
set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} ${layout_flags}")
if(TARE_SANITIZE)
    string(APPEND flags " -fsanitize=${TARE_SANITIZE}")
endif()
add_custom_target(tare_build_facts
    COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/build_facts.hpp
            "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" "-DFLAGS=${flags}"
            -DBENCHMARK_VERSION=${benchmark_VERSION}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/measure/build_facts.cmake
    BYPRODUCTS ${generated}/build_facts.hpp
    COMMENT "Noting the commit"
    VERBATIM)

add_library(tare_measure STATIC
    measure/callgrind.cpp
    measure/clock_profile.cpp
    measure/crowded_subject.cpp
    measure/footprint.cpp
    measure/growth.cpp
    measure/heap.cpp
    measure/jitter.cpp
    measure/machine.cpp
    measure/paired_rounds.cpp
    measure/peak_memory.cpp
    measure/recorder_subject.cpp
    measure/trial.cpp)
add_dependencies(tare_measure tare_build_facts)
target_include_directories(tare_measure PRIVATE ${generated})
if(TARE_SANITIZE OR flags MATCHES -fsanitize=)
    target_compile_definitions(tare_measure PRIVATE TARE_SANITIZED)
endif()
target_link_libraries(tare_measure PUBLIC tare_scenarios tare_stats PRIVATE tare_system fmt::fmt Threads::Threads)

add_library(tare_bench_ranges SHARED benchmarks/in_library.cpp)
target_link_libraries(tare_bench_ranges PRIVATE tare::tare)
set_target_properties(tare_bench_ranges PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS tare_bench_ranges)

add_library(tare_runner STATIC
    benchmarks/flags.cpp
    benchmarks/out_file.cpp
    benchmarks/passes.cpp
    benchmarks/row_benchmark.cpp
    benchmarks/selection.cpp
    benchmarks/suite.cpp
    benchmarks/table_reporter.cpp)
target_compile_definitions(tare_runner PRIVATE TARE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tare_runner PUBLIC tare_measure benchmark::benchmark PRIVATE tare_report fmt::fmt)

include(outside/library.cmake)

# family.cpp has the baselines' loops, which must be compiled as the other rows' are. The runner
# calls it, so these are objects and no archive.
add_library(tare_family OBJECT benchmarks/family.cpp)
target_link_libraries(tare_family PUBLIC tare_runner)
add_library(tare_suite STATIC
    benchmarks/alloc.cpp
    benchmarks/clock.cpp
    benchmarks/correction.cpp
    benchmarks/export.cpp
    benchmarks/growth.cpp
    benchmarks/kernels.cpp
    benchmarks/ladder.cpp
    benchmarks/linkage.cpp
    benchmarks/names.cpp
    benchmarks/schema.cpp
    benchmarks/selfcheck.cpp
    benchmarks/shapes.cpp
    benchmarks/threads.cpp
    benchmarks/tracer.cpp)
target_link_libraries(tare_suite
    PUBLIC tare_runner
    INTERFACE $<TARGET_OBJECTS:tare_family>
    PRIVATE tare_bench_ranges tare_strategies fmt::fmt)

# A larger unit would change what is inlined into the loops that are measured.
set_target_properties(tare_suite PROPERTIES UNITY_BUILD OFF)
# GCC 16 does not see that the original's guard takes its address back.
set_source_files_properties(benchmarks/tracer.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)

if(TARE_HAS_CUDA)
    target_sources(tare_suite PRIVATE benchmarks/cuda.cpp benchmarks/nvtx.cpp)
    target_link_libraries(tare_suite PRIVATE tare::cuda tare_gpu_work tare_nvtx_code tare_nvtx_collector)
else()
    target_link_libraries(tare_suite PRIVATE tare_without_toolkit)
endif()
add_library(tare_without_toolkit OBJECT EXCLUDE_FROM_ALL benchmarks/without_toolkit.cpp)
target_link_libraries(tare_without_toolkit PRIVATE tare::tare)

add_executable(bench_profiler benchmarks/main.cpp)
target_link_libraries(bench_profiler PRIVATE tare_suite)

add_executable(tare_cli
    cli/arguments.cpp
    cli/compare_command.cpp
    cli/history_commands.cpp
    cli/main.cpp
    cli/record_command.cpp
    cli/table_command.cpp
    cli/trace_commands.cpp)
set_target_properties(tare_cli PROPERTIES OUTPUT_NAME tare)
target_compile_definitions(tare_cli PRIVATE TARE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tare_cli PRIVATE tare_report tare_system tare::analysis CLI11::CLI11 fmt::fmt)

if(TARE_HAS_CUDA)
    add_dependencies(tare_cli tare_nvtx_collector)
endif()

add_subdirectory(calibration EXCLUDE_FROM_ALL)
add_subdirectory(peers EXCLUDE_FROM_ALL)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(bench_profiler tare_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS bench_profiler tare_cli)
