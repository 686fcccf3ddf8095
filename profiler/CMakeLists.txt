# Shared, so that a program and its plug-ins have one profiler.
add_library(tare SHARED
    formats/atomic_file.cpp
    formats/chrome_writer.cpp
    formats/json_text.cpp
    record/block.cpp
    record/calibration.cpp
    record/cold_path.cpp
    record/name_table.cpp
    record/pages.cpp
    record/recording.cpp
    record/session.cpp
    record/thread_identity.cpp
    record/tsc_trust.cpp
    record/writer.cpp
    trace/decode.cpp
    trace/trace.cpp)
add_library(tare::tare ALIAS tare)
target_include_directories(tare PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tare PUBLIC cxx_std_20)
target_compile_options(tare PRIVATE -fno-semantic-interposition)
target_link_libraries(tare PRIVATE fmt::fmt Threads::Threads)
# Threads call back into the library when they exit, so dlclose must not unload it.
target_link_options(tare PRIVATE LINKER:-z,nodelete)
# The hot path is inlined into programs, so each minor version has an ABI of its own.
set_target_properties(tare PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(strategy_list.cmake)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
write_basic_package_version_file(tare-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS tare EXPORT tare)
install(DIRECTORY include/ TYPE INCLUDE PATTERN README.md EXCLUDE)
install(EXPORT tare NAMESPACE tare:: FILE tare-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare-config-version.cmake DESTINATION ${package_dir})
