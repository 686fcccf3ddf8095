# Run at every build, so that the commit is the one built rather than the one configured.
# OUTPUT is rewritten only when it changes.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                WORKING_DIRECTORY ${SOURCE_DIR}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "" OR NOT EXISTS ${SOURCE_DIR}/.git)
    set(commit unknown)
endif()
string(REGEX REPLACE " +" " " FLAGS "${FLAGS}")
string(STRIP "${FLAGS}" FLAGS)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#pragma once

namespace tare::harness::build_facts {
inline constexpr const char* commit = "@commit@";
inline constexpr const char* compiler = "@COMPILER@";
inline constexpr const char* compiler_flags = R"flags(@FLAGS@)flags";
inline constexpr const char* benchmark_version = "@BENCHMARK_VERSION@";
}  // namespace tare::harness::build_facts
]] @ONLY)
