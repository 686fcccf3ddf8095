find_package(ZLIB REQUIRED)

# Shared, so that a program and its plug-ins have one profiler.
add_library(tare SHARED
    control/recording.cpp
    control/schedule.cpp
    control/settings.cpp
    control/signal_snapshots.cpp
    control/whole_run.cpp
    formats/atomic_file.cpp
    formats/chrome_writer.cpp
    formats/folded_writer.cpp
    formats/json_text.cpp
    formats/lenient_json.cpp
    formats/plain_text.cpp
    formats/trace_format.cpp
    kernels/kernel_calls.cpp
    kernels/kernel_report.cpp
    record/async_span.cpp
    record/back_end.cpp
    record/block.cpp
    record/calibration.cpp
    record/cold_path.cpp
    record/flight_recorder.cpp
    record/name_table.cpp
    record/pages.cpp
    record/range_cost.cpp
    record/rank.cpp
    record/session.cpp
    record/shipped.cpp
    record/thread_identity.cpp
    record/tsc_trust.cpp
    record/writer.cpp
    trace/decode.cpp
    trace/device_lanes.cpp
    trace/input_text.cpp
    trace/loaded_trace.cpp
    trace/merge.cpp
    trace/straggler.cpp
    trace/summarize.cpp
    trace/trace.cpp
    trace/trace_data.cpp
    tracer/dump_queue.cpp
    tracer/net_dump.cpp
    tracer/net_event_guard.cpp
    tracer/net_tracer.cpp
    tracer/operator_text.cpp
    tracer/sampler.cpp)
add_library(tare::tare ALIAS tare)
target_include_directories(tare PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tare PUBLIC cxx_std_20)
target_compile_options(tare PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
target_link_libraries(tare PRIVATE fmt::fmt ZLIB::ZLIB Threads::Threads)
# Threads call back into the library when they exit, so dlclose must not unload it.
target_link_options(tare PRIVATE LINKER:-z,nodelete)
# The hot path is inlined into programs, so each minor version has an ABI of its own.
set_target_properties(tare PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Reading traces needs a JSON library, which a program that only records does without.
find_package(nlohmann_json 3.10 QUIET)
if(nlohmann_json_FOUND)
    add_library(tare_analysis SHARED
        analysis/chrome_arguments.cpp
        analysis/chrome_parser.cpp
        analysis/chrome_reader.cpp
        analysis/json_stream.cpp
        analysis/load_trace.cpp)
    add_library(tare::analysis ALIAS tare_analysis)
    target_link_libraries(tare_analysis PUBLIC tare PRIVATE fmt::fmt ZLIB::ZLIB nlohmann_json::nlohmann_json)
    target_compile_options(tare_analysis PRIVATE -fvisibility-inlines-hidden)
    set_target_properties(tare_analysis PROPERTIES
        EXPORT_NAME analysis
        INSTALL_RPATH $ORIGIN
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    install(TARGETS tare_analysis EXPORT tare)
endif()

include(strategy_list.cmake)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
write_basic_package_version_file(tare-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS tare EXPORT tare)
install(DIRECTORY include/ TYPE INCLUDE PATTERN README.md EXCLUDE)
install(EXPORT tare NAMESPACE tare:: FILE tare-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare-config-version.cmake DESTINATION ${package_dir})
