# Puts the site's style and scripts into a header. The scripts share one scope, and page.js starts them.
set(site_script "")
foreach(name values filter scale chart page)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.js part)
    string(APPEND site_script "${part}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name}.js)
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css site_style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page.css)
file(CONFIGURE OUTPUT ${generated}/site_assets.hpp @ONLY CONTENT [[
#pragma once
inline constexpr const char* site_script = R"js("use strict";
@site_script@)js";
inline constexpr const char* site_style = R"css(@site_style@)css";
]])
