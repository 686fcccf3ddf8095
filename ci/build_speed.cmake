# Ways to build faster. None changes the code of a loop that is measured.

# tare_optimise_lightly(TARGET...): for code that no figure depends on. It compiles in half the time.
function(tare_optimise_lightly)
    foreach(target IN LISTS ARGN)
        target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Debug>:-O0>)
    endforeach()
endfunction()

# tare_precompile(library|executable TARGET...): most of the time of a small source file goes to the
# standard headers, so a unity build compiles those once for libraries and once for executables.
function(tare_precompile kind)
    if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_UNITY_BUILD OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
        return()
    endif()
    set(holder tare_${kind}_headers)
    if(NOT TARGET ${holder})
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${holder}.cpp CONTENT "")
        add_library(${holder} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${holder}.cpp)
        target_link_libraries(${holder} PRIVATE fmt::fmt)
        target_precompile_headers(${holder} PRIVATE
            <algorithm> <array> <atomic> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex>
            <optional> <random> <set> <span> <sstream> <string> <thread> <unordered_map> <variant> <vector>
            <fmt/format.h>)
        if(kind STREQUAL library)
            set_target_properties(${holder} PROPERTIES POSITION_INDEPENDENT_CODE ON)
            target_compile_options(${holder} PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
        endif()
    endif()
    foreach(target IN LISTS ARGN)
        target_precompile_headers(${target} REUSE_FROM ${holder})
        target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
    endforeach()
endfunction()
