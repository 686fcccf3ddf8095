#pragma once

#include <string>

#include "tests/shell.hpp"

namespace tare::test {

/// A git repository with our scripts, whose bench_profiler is scripted_benchmark under the name
/// that the file `version` holds. Its first commit, on main, says "old".
class MockProject {
public:
    MockProject() {
        static_cast<void>(scratch.write(
            "bench.in", "#!/bin/bash\nexec -a @version@ '" TARE_SCRIPTED "' \"$@\" $MORE_FLAGS\n"));
        static_cast<void>(scratch.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.21)
            project(mock NONE)
            file(STRINGS version version)
            set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS version)
            configure_file(bench.in bench_profiler @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
            file(CREATE_LINK ")" TARE_COMMAND R"(" ${CMAKE_BINARY_DIR}/tare SYMBOLIC)
            add_custom_target(bench_profiler)
            add_custom_target(tare_cli))"));
        // The packages of the real project are not needed here.
        static_cast<void>(run("cp -r '" TARE_SCRIPTS
                              "' ci; echo 'need_packages() { :; }' >>ci/setup.sh; echo /build/ "
                              ">.gitignore; mkdir results; cp " +
                              in_quotes(fixture("budgets_format_1.json")) +
                              "results/budgets.json; git init -q -b main; commit old"));
    }

    /// `commit VERSION` is a command here.
    [[nodiscard]] Result run(const std::string& command) const {
        return shell(scratch,
                     "unset GITHUB_EVENT_NAME GITHUB_STEP_SUMMARY; "
                     "export GIT_CONFIG_GLOBAL=/dev/null; commit() { echo $1 >version; git add -A; "
                     "git -c user.name=test -c user.email=test commit -q --allow-empty -m $1; }; " +
                         command);
    }

    Scratch scratch;
};

}  // namespace tare::test
