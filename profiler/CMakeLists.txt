find_package(ZLIB REQUIRED)

tare_sources(sources base c control decode decode/native formats kernels model record tracer)
set(headers
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The code of both the shared and the static library. It has fmt inside, of which Debian ships no
# archive. Each unit compiles fmt again, so there are few of them.
add_library(tare_objects OBJECT ${sources})
target_include_directories(tare_objects PRIVATE include)
target_compile_options(tare_objects PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
target_compile_definitions(tare_objects PRIVATE ZLIB_CONST)
target_link_libraries(tare_objects PRIVATE fmt::fmt-header-only ZLIB::ZLIB Threads::Threads)
set_target_properties(tare_objects PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD_BATCH_SIZE 48)
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(tare_objects PROPERTIES UNITY_BUILD ON)
endif()

# Shared, so that a program and its plug-ins have one profiler.
add_library(tare SHARED $<TARGET_OBJECTS:tare_objects>)
add_library(tare::tare ALIAS tare)
target_include_directories(tare PUBLIC ${headers})
target_compile_features(tare PUBLIC cxx_std_20)
target_link_libraries(tare PRIVATE ZLIB::ZLIB Threads::Threads)
# Threads call back into the library when they exit, so dlclose must not unload it.
target_link_options(tare PRIVATE LINKER:-z,nodelete)

# The hot path is inlined into programs, so each minor version has an ABI of its own.
set(TARE_VERSIONS VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(TARE_VERSIONS ${TARE_VERSIONS} PARENT_SCOPE)
set_target_properties(tare PROPERTIES ${TARE_VERSIONS})

# The same library, for <tare/tare.h>. It does not make a program's C++ files C++20.
add_library(tare_c INTERFACE)
add_library(tare::c ALIAS tare_c)
target_include_directories(tare_c INTERFACE ${headers})
target_link_libraries(tare_c INTERFACE $<LINK_ONLY:tare>)
set_target_properties(tare_c PROPERTIES EXPORT_NAME c)

# It is one object file, since a linker would leave out those that only run at the start and the exit.
add_custom_command(OUTPUT tare.o DEPENDS tare_objects $<TARGET_OBJECTS:tare_objects>
    COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -o tare.o $<TARGET_OBJECTS:tare_objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(tare_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/tare.o)
add_library(tare::static ALIAS tare_static)
target_include_directories(tare_static PUBLIC ${headers})
# It serves <tare/tare.h> too, so it asks for C++20 only of a C++ project that has chosen no standard.
target_compile_features(tare_static INTERFACE
    "$<$<AND:$<BOOL:$<CXX_COMPILER_ID>>,$<NOT:$<BOOL:$<TARGET_PROPERTY:CXX_STANDARD>>>>:cxx_std_20>")
# By name, so that -static finds their archives, and a C compiler can link the program.
set(static_needs ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER static_needs INCLUDE REGEX "c\\+\\+")
list(APPEND static_needs z m pthread)
target_link_libraries(tare_static PRIVATE ${static_needs})
set_target_properties(tare_static PROPERTIES OUTPUT_NAME tare EXPORT_NAME static LINKER_LANGUAGE CXX)
if(PROJECT_IS_TOP_LEVEL AND NOT TARE_SANITIZE)
    install(TARGETS tare_static EXPORT tare)
    set(descriptions tare-static)
else()
    set_target_properties(tare_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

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
find_package(simdjson QUIET)
if(nlohmann_json_FOUND AND simdjson_FOUND AND SQLite3_FOUND)
    tare_sources(analysis analysis analysis/capture analysis/chrome analysis/native analysis/overview analysis/perf)
    tare_companion(analysis ${analysis})
    set_target_properties(tare_analysis PROPERTIES UNITY_BUILD_BATCH_SIZE 7)
    target_link_libraries(tare_analysis PRIVATE fmt::fmt ZLIB::ZLIB nlohmann_json::nlohmann_json simdjson::simdjson ${sqlite})
endif()

if(TARE_HAS_CUDA)
    # Object libraries, so that the tests and benchmarks can link the very same code to other ends.
    add_library(tare_cuda_code OBJECT cuda/cuda_mode.cpp cuda/device_context.cpp cuda/device_intervals.cpp cuda/timed_device.cpp)
    add_library(tare_nvtx_code OBJECT nvtx/nvtx_mode.cpp)
    add_library(tare_toolkit_headers INTERFACE)
    target_include_directories(tare_toolkit_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
    foreach(code tare_cuda_code tare_nvtx_code)
        target_link_libraries(${code} PUBLIC tare tare_toolkit_headers PRIVATE fmt::fmt)
        set_target_properties(${code} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    endforeach()

    tare_companion(cuda $<TARGET_OBJECTS:tare_cuda_code>)
    # A hidden runtime of its own: it needs only the driver, and leaves the program's last error alone.
    target_link_libraries(tare_cuda PRIVATE CUDA::cudart_static fmt::fmt)
    target_link_options(tare_cuda PRIVATE LINKER:--exclude-libs,ALL)
    tare_companion(nvtx $<TARGET_OBJECTS:tare_nvtx_code>)
    # A thread may owe NVTX a pop for as long as it lives.
    target_link_options(tare_nvtx PRIVATE LINKER:-z,nodelete)

    add_library(tare_nvtx_collector SHARED nvtx/callbacks.cpp nvtx/collected_process.cpp nvtx/payload_names.cpp)
    target_link_libraries(tare_nvtx_collector PRIVATE tare tare_toolkit_headers fmt::fmt Threads::Threads)
    target_compile_options(tare_nvtx_collector PRIVATE
        -fno-semantic-interposition -fvisibility-inlines-hidden -ftls-model=initial-exec)
    target_link_options(tare_nvtx_collector PRIVATE LINKER:-z,nodelete)
    set_target_properties(tare_nvtx_collector PROPERTIES INSTALL_RPATH $ORIGIN)

    add_library(tare_nvtx_loader SHARED nvtx/loader.cpp)
    target_compile_options(tare_nvtx_loader PRIVATE -fno-exceptions)
    target_link_options(tare_nvtx_loader PRIVATE LINKER:--as-needed)
    target_link_libraries(tare_nvtx_loader PRIVATE ${CMAKE_DL_LIBS})
    add_dependencies(tare_nvtx_loader tare_nvtx_collector)
    install(TARGETS tare_nvtx_collector tare_nvtx_loader)
else()
    tare_companion(cuda cuda/absent.cpp)
    tare_companion(nvtx nvtx/absent.cpp)
endif()

if(TARE_HAS_TORCH)
    tare_companion(torch torch/observer.cpp)
    target_link_libraries(tare_torch PRIVATE tare_libtorch Threads::Threads)
    target_link_options(tare_torch PRIVATE LINKER:-z,nodelete)  # Threads call into it when they exit.
endif()
if(TARE_HAS_PYTHON)
    add_subdirectory(python)
endif()

include(strategy_list.cmake)
if(PROJECT_IS_TOP_LEVEL OR TARE_BENCHMARKS)
    include(render/page/assets.cmake)
    add_subdirectory(cli)
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
write_basic_package_version_file(tare-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS tare tare_c EXPORT tare)
install(DIRECTORY include/ TYPE INCLUDE PATTERN *.md EXCLUDE)
install(EXPORT tare NAMESPACE tare:: FILE tare-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tare-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_needs " -l" static_flags)
foreach(description tare ${descriptions})
    configure_file(${description}.pc.in ${description}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${description}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
