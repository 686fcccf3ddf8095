#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "tests/scratch.hpp"

namespace tare::test {

struct Result {
    int status;
    std::string out;
    std::string err;

    /// Both streams, with wrapped lines joined: where a line breaks depends on the paths in it.
    [[nodiscard]] std::string said() const {
        std::string text = out + err;
        for (std::size_t at = 0; (at = text.find("\n  ", at)) != std::string::npos;) {
            text.replace(at, 3, " ");
        }
        return text;
    }
};

/// Runs a shell command in `folder`.
inline Result shell(const Scratch& folder, const std::string& command) {
    const Scratch output;
    const std::string line = "cd '" + folder / "" + "' && { " + command + "\n} >'" +
                             output / "out" + "' 2>'" + output / "err" + "'";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), read_file(output / "out"), read_file(output / "err")};
}

inline std::string in_quotes(const std::string& path) { return '\'' + path + "' "; }

}  // namespace tare::test
