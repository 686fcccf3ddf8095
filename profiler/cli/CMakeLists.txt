# The tare command, with the subcommands on traces. harness/ adds those on benchmarks.
add_library(tare_render STATIC ../render/table.cpp ../render/text.cpp)
add_library(tare_render_files STATIC ../render/html.cpp ../render/markdown.cpp ../render/records.cpp ../render/svg.cpp)
target_link_libraries(tare_render PUBLIC tare::tare PRIVATE fmt::fmt)
target_link_libraries(tare_render_files PUBLIC tare_render PRIVATE fmt::fmt)
# GCC 12 imagines an overlap when a literal is put before a string, and overflows and unset members
# in a vector of variants that may hold a string.
target_compile_options(tare_render PUBLIC
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-maybe-uninitialized>")
tare_optimise_lightly(tare_render tare_render_files)

find_package(CLI11 2 QUIET)
if(NOT CLI11_FOUND OR NOT TARGET tare::analysis)
    message(STATUS "No tare command without CLI11, nlohmann_json, simdjson and SQLite")
    return()
endif()

tare_sources(reports ../report ../report/page)
add_library(tare_trace_commands OBJECT ${reports} diff_command.cpp diff_sides.cpp record_command.cpp report_command.cpp
    switch_command.cpp trace_commands.cpp)
tare_page_assets(tare_trace_commands report ${PROJECT_SOURCE_DIR}/profiler/report/page
    data view boxes flame columns run latency calls page)
target_link_libraries(tare_trace_commands PUBLIC tare_render_files tare::analysis fmt::fmt)

# CLI11 is slow to compile, so a unity build has all the files that include it in one unit.
add_executable(tare_cli command_line.cpp main.cpp trace_arguments.cpp)
target_link_libraries(tare_cli PRIVATE tare_trace_commands CLI11::CLI11)
tare_optimise_lightly(tare_trace_commands tare_cli)
if(TARE_HAS_CUDA)
    add_dependencies(tare_cli tare_nvtx_loader)
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(tare_cli PROPERTIES OUTPUT_NAME tare INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS tare_cli)
