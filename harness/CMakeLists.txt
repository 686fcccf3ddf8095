find_package(benchmark 1.7.1 REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)

tare_sources(stats stats)
tare_sources(system system)
tare_sources(runs runs)
tare_sources(judge judge)
tare_sources(live live)
tare_sources(report report)
tare_sources(history history)
tare_sources(site history/site)

# tare_part(TARGET SOURCE...): a library of these sources, less those that an earlier part has.
function(tare_part target)
    list(REMOVE_ITEM ARGN ${placed_sources})
    add_library(${target} STATIC ${ARGN})
    target_link_libraries(${target} PRIVATE Boost::headers fmt::fmt)
    set(placed_sources ${placed_sources} ${ARGN} PARENT_SCOPE)
endfunction()

# The first parts are all that bench_profiler needs, so that the first table does not wait for the rest.
tare_part(tare_stats stats/bursts.cpp stats/clock_step.cpp stats/estimate.cpp stats/paired.cpp stats/spread.cpp)
tare_part(tare_system ${system})
target_link_libraries(tare_system PRIVATE tare::tare)
tare_part(tare_judge
    runs/counters.cpp runs/overhead.cpp measure/attribution.cpp
    judge/judgement.cpp judge/pooling.cpp judge/ties.cpp judge/trust.cpp)
target_link_libraries(tare_judge PUBLIC tare_stats)
tare_part(tare_charts report/run_charts.cpp)
target_link_libraries(tare_charts PUBLIC tare_tables tare_readers tare_render_files)
tare_part(tare_tables ${report})
target_link_libraries(tare_tables PUBLIC tare_judge tare_render)

# Every reader of a stored file, with what it needs. ci/sanitize.sh builds these alone.
tare_part(tare_readers
    ${runs} stats/biweight.cpp stats/verdict.cpp judge/metric.cpp judge/saved_run.cpp
    history/date.cpp history/record.cpp history/stored_formats.cpp)
target_link_libraries(tare_readers PUBLIC tare_judge PRIVATE tare::analysis nlohmann_json::nlohmann_json)

tare_part(tare_compare ${judge} ${live})
target_link_libraries(tare_compare PUBLIC tare_readers tare_render_files PRIVATE tare_system)
# Its probe is timed.
set_source_files_properties(live/machine_watch.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

tare_sources(cost live/cost)
tare_part(tare_cost ${cost})
target_link_libraries(tare_cost PUBLIC tare_compare PRIVATE tare::analysis tare_system)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
tare_part(tare_site ${site} history/history_report.cpp history/history_sentences.cpp)
tare_page_assets(tare_site site ${CMAKE_CURRENT_SOURCE_DIR}/history/site values filter scale chart page)
target_link_libraries(tare_site PUBLIC tare_tables tare_history PRIVATE tare_system)
tare_part(tare_history ${stats} ${history})
target_link_libraries(tare_history PUBLIC tare_compare PRIVATE tare_system Threads::Threads)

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

tare_sources(measure measure)
tare_part(tare_measure ${measure})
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

tare_sources(runner runner)
list(REMOVE_ITEM runner runner/bench.cpp)
tare_part(tare_runner ${runner})
target_link_libraries(tare_runner PUBLIC tare_measure benchmark::benchmark PRIVATE tare_tables fmt::fmt)

include(runner/library.cmake)

add_library(tare_baseline STATIC baselines/no_profiler.cpp)
target_link_libraries(tare_baseline PUBLIC tare_runner)
add_executable(bench_profiler benchmarks/main.cpp)

# Each family is compiled alone, since a larger unit would change what is inlined into the loops that
# are measured. The program bench_FAMILY has only that family, and so is quicker to build.
foreach(family accuracy alloc clock correction cuda events export growth kernels ladder linkage names nvtx schema
        selfcheck shapes threads tracer)
    set(source benchmarks/${family}.cpp)
    if(family MATCHES "cuda|nvtx" AND NOT TARE_HAS_CUDA)
        set(source benchmarks/${family}_absent.cpp)
    endif()
    add_library(tare_${family}_family STATIC ${source})
    target_link_libraries(tare_${family}_family PUBLIC tare_baseline PRIVATE tare_strategies fmt::fmt)
    target_link_libraries(bench_profiler PRIVATE tare_${family}_family)

    add_executable(bench_${family} EXCLUDE_FROM_ALL benchmarks/main.cpp)
    target_link_libraries(bench_${family} PRIVATE tare_${family}_family)
    target_compile_definitions(bench_${family} PRIVATE TARE_ONLY_FAMILY=${family}_family)
    set_target_properties(tare_${family}_family bench_${family} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
    tare_precompile(executable tare_${family}_family)
endforeach()
target_link_libraries(tare_growth_family PRIVATE tare::analysis)
target_link_libraries(tare_linkage_family PRIVATE tare_bench_ranges)
# GCC 16 does not see that the original's guard takes its address back.
target_compile_options(tare_tracer_family PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)
if(TARE_HAS_CUDA)
    target_link_libraries(tare_cuda_family PRIVATE tare::cuda tare_gpu_work)
    target_link_libraries(tare_nvtx_family PRIVATE tare_nvtx_code tare_nvtx_collector)
endif()

# Never built. It lets the linter read the families and the scenarios in a few units, which is quicker.
tare_sources(linted benchmarks ../scenarios ../scenarios/jit ../scenarios/models)
list(FILTER linted EXCLUDE REGEX "main|linkage_library")
if(NOT TARE_HAS_CUDA)
    list(FILTER linted EXCLUDE REGEX "(cuda|nvtx)\\.cpp")
endif()
add_library(tare_linted_together OBJECT EXCLUDE_FROM_ALL ${linted})
target_link_libraries(tare_linted_together PRIVATE tare_baseline tare_strategies Eigen3::Eigen fmt::fmt
    $<TARGET_NAME_IF_EXISTS:tare_toolkit_headers>)
set_source_files_properties(benchmarks/cuda_absent.cpp benchmarks/nvtx_absent.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(tare_benchmark_commands STATIC
    cli/compare_command.cpp cli/cost_command.cpp cli/exec_arguments.cpp cli/history_commands.cpp cli/table_command.cpp)
target_link_libraries(tare_benchmark_commands PRIVATE tare_cost tare_site tare_charts tare_system fmt::fmt)
target_sources(tare_cli PRIVATE cli/arguments.cpp)
target_link_libraries(tare_cli PRIVATE tare_benchmark_commands)

tare_optimise_lightly(tare_stats tare_system tare_judge tare_tables tare_charts tare_readers tare_compare tare_site
                      tare_cost tare_runner tare_benchmark_commands)

add_subdirectory(calibration EXCLUDE_FROM_ALL)
add_subdirectory(peers EXCLUDE_FROM_ALL)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(bench_profiler PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS bench_profiler)
