#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "profiler/trace/source.hpp"

/// What a trace and a net's dump have in common.
namespace tare::detail {

/// As microseconds. From integers, so that the text is exact however long the recording.
inline void append_time(std::string& out, std::string_view key, std::int64_t nanoseconds) {
    const fmt::format_int whole{nanoseconds / 1000};
    const fmt::format_int fraction{1000 + nanoseconds % 1000};
    out.append(key).append(whole.data(), whole.size()).append(fraction.data(), 4);
    out[out.size() - 4] = '.';
}

/// Makes `args` of the members from `first` on, if there are any. Each has a comma before it.
inline void close_arguments(std::string& out, std::size_t first) {
    if (out.size() > first) {
        out.replace(first, 1, R"(,"args":{)").append("}");
    }
}

/// The object with the format's version, and all that holds for the whole file.
void append_facts(std::string& out, const TraceFacts& facts, std::uint64_t unfinished);

}  // namespace tare::detail
