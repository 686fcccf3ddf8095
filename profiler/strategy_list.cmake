# Generates strategy_list.hpp, a type list for each folder of strategies, from which the benchmarks
# and the conformance tests are made. strategies/clock/tsc_fenced.hpp must define TscFencedClock.

function(tare_pascal_case out text)
    string(REPLACE "_" ";" words ${text})
    set(result "")
    foreach(word IN LISTS words)
        string(SUBSTRING ${word} 0 1 first)
        string(SUBSTRING ${word} 1 -1 rest)
        string(TOUPPER ${first} first)
        string(APPEND result ${first}${rest})
    endforeach()
    set(${out} ${result} PARENT_SCOPE)
endfunction()

set(includes "")
set(lists "")
foreach(axis clock alloc names shapes)
    tare_pascal_case(suffix ${axis})
    file(GLOB headers CONFIGURE_DEPENDS include/tare/strategies/${axis}/*.hpp)
    set(types "")
    foreach(header IN LISTS headers)
        get_filename_component(stem ${header} NAME_WE)
        tare_pascal_case(type ${stem})
        string(APPEND includes "#include <tare/strategies/${axis}/${stem}.hpp>\n")
        list(APPEND types ${type}${suffix})
    endforeach()
    list(JOIN types ", " types)
    string(APPEND lists "using ${suffix}Strategies = StrategyList<${types}>;\n")
endforeach()

file(CONFIGURE OUTPUT generated/strategy_list.hpp CONTENT [[
#pragma once

@includes@
namespace tare::detail {

template <class... Strategies>
struct StrategyList {
    template <class Visit>
    static void for_each(Visit visit) {
        (visit.template operator()<Strategies>(), ...);
    }
};

@lists@
}  // namespace tare::detail
]] @ONLY)

add_library(tare_strategies INTERFACE)
target_include_directories(tare_strategies INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(tare_strategies INTERFACE tare::tare)
