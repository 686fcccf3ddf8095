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
    formats/plain_text.cpp
    formats/strict_json.cpp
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
tare_precompile(library tare)
# Threads call back into the library when they exit, so dlclose must not unload it.
target_link_options(tare PRIVATE LINKER:-z,nodelete)

# The hot path is inlined into programs, so each minor version has an ABI of its own.
set(TARE_VERSIONS VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(TARE_VERSIONS ${TARE_VERSIONS} PARENT_SCOPE)
set_target_properties(tare PROPERTIES ${TARE_VERSIONS})

# The library tare::NAME, which a program links only if it needs it.
function(tare_companion name)
    add_library(tare_${name} SHARED ${ARGN})
    add_library(tare::${name} ALIAS tare_${name})
    target_link_libraries(tare_${name} PUBLIC tare)
    target_compile_options(tare_${name} PRIVATE -fvisibility-inlines-hidden)
    set_target_properties(tare_${name} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH $ORIGIN ${TARE_VERSIONS})
    if(PROJECT_IS_TOP_LEVEL OR TARE_BENCHMARKS)
        install(TARGETS tare_${name} EXPORT tare)
    else()
        set_target_properties(tare_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endfunction()

find_package(nlohmann_json 3.10 QUIET)
find_package(SQLite3 QUIET)
if(nlohmann_json_FOUND AND SQLite3_FOUND)
    tare_companion(analysis
        analysis/capture.cpp
        analysis/capture_reader.cpp
        analysis/chrome_arguments.cpp
        analysis/chrome_parser.cpp
        analysis/chrome_reader.cpp
        analysis/database.cpp
        analysis/json_stream.cpp
        analysis/load_trace.cpp)
    target_link_libraries(tare_analysis PRIVATE fmt::fmt ZLIB::ZLIB nlohmann_json::nlohmann_json ${sqlite})
endif()

if(TARE_HAS_CUDA)
    # Object libraries, so that the tests and benchmarks can link the very same code to other ends.
    add_library(tare_cuda_code OBJECT cuda/cuda_mode.cpp cuda/timed_device.cpp)
    add_library(tare_nvtx_code OBJECT nvtx/nvtx_mode.cpp)
    add_library(tare_toolkit_headers INTERFACE)
    target_include_directories(tare_toolkit_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
    foreach(code tare_cuda_code tare_nvtx_code)
        target_link_libraries(${code} PUBLIC tare tare_toolkit_headers)
        set_target_properties(${code} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endforeach()

    tare_companion(cuda $<TARGET_OBJECTS:tare_cuda_code>)
    # A hidden runtime of its own: it needs only the driver, and leaves the program's last error alone.
    target_link_libraries(tare_cuda PRIVATE CUDA::cudart_static)
    target_link_options(tare_cuda PRIVATE LINKER:--exclude-libs,ALL)
    tare_companion(nvtx $<TARGET_OBJECTS:tare_nvtx_code>)
    # A thread may owe NVTX a pop for as long as it lives.
    target_link_options(tare_nvtx PRIVATE LINKER:-z,nodelete)

    add_library(tare_nvtx_collector SHARED nvtx/callbacks.cpp nvtx/collected_process.cpp nvtx/collected_trace.cpp)
    target_link_libraries(tare_nvtx_collector PRIVATE tare tare_toolkit_headers fmt::fmt Threads::Threads)
    target_compile_options(tare_nvtx_collector PRIVATE
        -fno-semantic-interposition -fvisibility-inlines-hidden -ftls-model=initial-exec)
    target_link_options(tare_nvtx_collector PRIVATE LINKER:-z,nodelete)
    set_target_properties(tare_nvtx_collector PROPERTIES INSTALL_RPATH $ORIGIN)
    install(TARGETS tare_nvtx_collector)
else()
    tare_companion(cuda cuda/absent.cpp)
    tare_companion(nvtx nvtx/absent.cpp)
endif()

include(strategy_list.cmake)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
write_basic_package_version_file(tare-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS tare EXPORT tare)
install(DIRECTORY include/ TYPE INCLUDE PATTERN *.md EXCLUDE)
install(EXPORT tare NAMESPACE tare:: FILE tare-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tare.pc.in tare.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
