#include "profiler/control/parts.hpp"

#include <unistd.h>

#include <cerrno>

#include <fmt/format.h>

#include <tare/detail/posix_clock.hpp>

#include "profiler/base/warn.hpp"

namespace tare::detail {

StreamOptions options_for_part(const std::string& prefix) {
    // Process ids come round again, and stay the same through exec.
    const auto names = [start = std::filesystem::absolute(prefix).string()] {
        const std::filesystem::path name =
            fmt::format("{}{}-{}.tare", start, getpid(), read_posix_clock(CLOCK_MONOTONIC));
        return std::array{name, name};
    };
    return {.names = names,
            .waits_for_first_event = true,
            .process_name = program_invocation_short_name};
}

std::string pattern_for_part(const std::string& prefix) {
    std::string pattern;
    for (const char letter : prefix) {
        pattern.append(letter == '%' ? 2 : 1, letter);
    }
    return fmt::format("{}%p-{}.tare", pattern, read_posix_clock(CLOCK_MONOTONIC));
}

void finish_part(TraceStream& stream) noexcept {
    try {
        if (const StreamOutcome outcome = stream.finish(false);
            outcome.dropped_ranges > 0 && !outcome.has_warned) {
            warn(
                fmt::format("process {} dropped {} ranges. TARE_MEMORY_LIMIT sets how many may "
                            "wait for the disk.",
                            getpid(), outcome.dropped_ranges));
        }
    } catch (const std::exception& error) {
        warn(error.what());
    }
}

}  // namespace tare::detail
