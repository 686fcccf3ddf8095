#pragma once

#include <unistd.h>

#include <iostream>
#include <string_view>

#include "profiler/render/table.hpp"

namespace tare::inline rendering {

/// A line on the terminal, if there is one, for as long as this lives.
class StatusLine {
public:
    explicit StatusLine(std::string_view text) { show(text); }
    StatusLine(const StatusLine&) = delete;
    StatusLine& operator=(const StatusLine&) = delete;
    ~StatusLine() { show(""); }

    static void show(std::string_view text) {
        if (isatty(STDERR_FILENO) == 1) {
            std::cerr << "\r\x1b[K" << printable(text.substr(0, 79)) << std::flush;
        }
    }
};

}  // namespace tare::inline rendering
