find_package(benchmark 1.7.1 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)

# bench_profiler needs only a part of stats/, runs/, judge/ and report/. Those parts are targets of
# their own, so that the first table does not wait for the rest to compile.
add_library(tare_stats STATIC stats/bursts.cpp stats/clock_step.cpp stats/estimate.cpp stats/paired.cpp stats/spread.cpp)
target_link_libraries(tare_stats PRIVATE Boost::headers)

add_library(tare_system STATIC
    system/callgrind_profile.cpp
    system/cpu_model.cpp
    system/files.cpp
    system/page_cache.cpp
    system/process.cpp
    system/scheduling.cpp
    system/turns.cpp)
target_link_libraries(tare_system PRIVATE tare::tare fmt::fmt)

add_library(tare_judge STATIC
    runs/counters.cpp
    judge/judgement.cpp
    judge/pooling.cpp
    judge/ties.cpp
    judge/trust.cpp
    judge/warnings.cpp)
target_link_libraries(tare_judge PUBLIC tare_stats PRIVATE fmt::fmt)

add_library(tare_readers STATIC
    runs/benchmark_csv.cpp
    runs/benchmark_json.cpp
    runs/benchmark_rows.cpp
    runs/csv_table.cpp
    runs/json_document.cpp
    runs/platform.cpp
    runs/results.cpp
    runs/text_file.cpp)
target_link_libraries(tare_readers PUBLIC tare_judge PRIVATE tare::analysis fmt::fmt nlohmann_json::nlohmann_json)

add_library(tare_compare STATIC
    stats/verdict.cpp
    judge/budgets.cpp
    judge/comparison.cpp
    judge/machine_speed.cpp
    judge/metric.cpp
    judge/overhead_change.cpp
    judge/ranking.cpp
    judge/saved_run.cpp
    judge/sustained.cpp
    live/batch.cpp
    live/cold_start.cpp
    live/explanation.cpp
    live/function_counts.cpp
    live/listing.cpp
    live/live_run.cpp
    live/machine_watch.cpp
    live/pair.cpp
    live/program.cpp
    live/sustained_batch.cpp
    live/sustained_schedule.cpp)
target_link_libraries(tare_compare PUBLIC tare_readers PRIVATE tare_system fmt::fmt nlohmann_json::nlohmann_json)

add_library(tare_history STATIC
    stats/common_moves.cpp
    stats/flips.cpp
    stats/segments.cpp
    stats/shifts.cpp
    history/causes.cpp
    history/commit_places.cpp
    history/date.cpp
    history/drift_starts.cpp
    history/findings.cpp
    history/history.cpp
    history/leaders.cpp
    history/line_changes.cpp
    history/machine_changes.cpp
    history/newest_runs.cpp
    history/record.cpp
    history/samples.cpp
    history/store.cpp
    history/stored_formats.cpp)
target_link_libraries(tare_history
    PUBLIC tare_compare
    PRIVATE Boost::headers tare_system tare::tare fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
include(report/site/assets.cmake)

add_library(tare_tables STATIC
    report/accuracy_report.cpp
    report/clock_conclusions.cpp
    report/conclusions.cpp
    report/overhead_table.cpp
    report/run_report.cpp
    report/scenario_table.cpp
    report/table.cpp
    report/text.cpp)
target_link_libraries(tare_tables PUBLIC tare_judge tare::tare PRIVATE fmt::fmt)
# GCC 12 imagines an overlap when a literal is put before a string.
target_compile_options(tare_tables PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

add_library(tare_report STATIC
    report/budget_report.cpp
    report/comparison_report.cpp
    report/comparison_verdict.cpp
    report/diff_report.cpp
    report/history_report.cpp
    report/history_sentences.cpp
    report/markdown.cpp
    report/ranking_report.cpp
    report/records.cpp
    report/run_charts.cpp
    report/run_records.cpp
    report/site/cause_list.cpp
    report/site/graph_data.cpp
    report/site/html.cpp
    report/site/site.cpp
    report/site/strategies.cpp
    report/slowest_report.cpp
    report/summary_notes.cpp
    report/summary_records.cpp
    report/summary_report.cpp
    report/svg.cpp
    report/trace_columns.cpp)
target_include_directories(tare_report PRIVATE ${generated})
target_link_libraries(tare_report PUBLIC tare_tables tare_history PRIVATE tare_system tare::analysis fmt::fmt)
foreach(target tare_tables tare_report)
    # GCC 12 imagines overflows and unset members in a vector of variants that may hold a string.
    target_compile_options(${target} PRIVATE
        "$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow;-Wno-maybe-uninitialized>")
endforeach()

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
    measure/accuracy.cpp
    measure/attribution.cpp
    measure/burst_search.cpp
    measure/callgrind.cpp
    measure/clock_profile.cpp
    measure/cpu_usage.cpp
    measure/crowded_subject.cpp
    measure/family_rounds.cpp
    measure/flight_subject.cpp
    measure/footprint.cpp
    measure/growth.cpp
    measure/heap.cpp
    measure/jitter.cpp
    measure/machine.cpp
    measure/peak_memory.cpp
    measure/recorder_subject.cpp
    measure/row_sampler.cpp
    measure/sample.cpp
    measure/sample_turns.cpp
    measure/stream_subject.cpp
    measure/sustained_run.cpp
    measure/trial.cpp
    measure/true_times.cpp)
add_dependencies(tare_measure tare_build_facts)
target_include_directories(tare_measure PRIVATE ${generated})
if(TARE_SANITIZE OR flags MATCHES -fsanitize=)
    target_compile_definitions(tare_measure PRIVATE TARE_SANITIZED)
endif()
target_link_libraries(tare_measure PUBLIC tare_scenarios tare_judge PRIVATE tare_system fmt::fmt Threads::Threads)

add_library(tare_bench_ranges SHARED benchmarks/linkage_library.cpp)
target_link_libraries(tare_bench_ranges PRIVATE tare::tare)
set_target_properties(tare_bench_ranges PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS tare_bench_ranges)

add_library(tare_runner STATIC
    runner/flags.cpp
    runner/measured_run.cpp
    runner/out_file.cpp
    runner/publish.cpp
    runner/scenario_lists.cpp
    runner/selection.cpp
    runner/suite.cpp)
target_compile_definitions(tare_runner PRIVATE TARE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tare_runner PUBLIC tare_measure benchmark::benchmark PRIVATE tare_tables fmt::fmt)

include(runner/library.cmake)

add_library(tare_suite STATIC
    baselines/no_profiler.cpp
    benchmarks/accuracy.cpp
    benchmarks/alloc.cpp
    benchmarks/clock.cpp
    benchmarks/correction.cpp
    benchmarks/events.cpp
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
target_link_libraries(tare_cli PRIVATE tare_report tare_system tare::analysis Boost::headers CLI11::CLI11 fmt::fmt)

tare_precompile(executable tare_suite bench_profiler tare_readers tare_compare tare_history tare_report tare_cli)

if(TARE_HAS_CUDA)
    add_dependencies(tare_cli tare_nvtx_loader)
endif()

add_subdirectory(calibration EXCLUDE_FROM_ALL)
add_subdirectory(peers EXCLUDE_FROM_ALL)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(bench_profiler tare_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS bench_profiler tare_cli)
