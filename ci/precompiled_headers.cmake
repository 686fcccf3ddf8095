# Most of the time of a small source file goes to the standard headers. So a unity build, which is the
# quick kind, compiles those once for libraries and once for executables. ci/lint.sh does without them,
# and so still finds a missing include.

# tare_precompile(library|executable TARGET...)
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
