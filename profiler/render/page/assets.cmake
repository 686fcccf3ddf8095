# tare_page_assets(TARGET NAME FOLDER SCRIPT...): gives the target a header, NAME_assets.hpp, in which NAME_assets has
# what all pages share, and then the folder's page.css and scripts. The scripts share one scope, in that order.
function(tare_page_assets target name folder)
    set(shared ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.js")
    set(script_files ${shared}/elements.js ${shared}/address.js ${shared}/scales.js ${ARGN})
    set(style_files ${shared}/page.css ${folder}/page.css)
    foreach(kind script style)
        set(${kind} "")
        foreach(path IN LISTS ${kind}_files)
            file(READ ${path} part)
            string(APPEND ${kind} "${part}")
            set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        endforeach()
    endforeach()
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}_assets.hpp @ONLY CONTENT [[
#pragma once
#include "profiler/render/html.hpp"
inline constexpr tare::PageAssets @name@_assets{R"css(@style@)css", R"js("use strict";
@script@)js"};
]])
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
