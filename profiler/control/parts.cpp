#include "profiler/control/parts.hpp"

#include <unistd.h>

#include <fmt/format.h>

namespace tare::detail {

StreamOptions options_for_part(const std::string& prefix) {
    const auto name = [start = std::filesystem::absolute(prefix).string()] {
        return NameRequest{.wanted = fmt::format("{}{}.tare", start, getpid()),
                           .replaces = Replaces::empty_recording};
    };
    return {.name = name, .process_name = program_invocation_short_name};
}

}  // namespace tare::detail
