#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "profiler/model/trace_source.hpp"

/// What a trace and a net's dump have in common.
namespace tare::detail {

inline constexpr std::size_t most_time_bytes = 21;

/// As microseconds. From integers, so that the text is exact however long the recording.
inline char* write_time(char* out, std::int64_t nanoseconds) {
    const auto time = static_cast<std::uint64_t>(nanoseconds);
    char* const point = std::to_chars(out, out + most_time_bytes - 4, time / 1000).ptr;
    point[0] = '.';
    point[1] = static_cast<char>('0' + time / 100 % 10);
    point[2] = static_cast<char>('0' + time / 10 % 10);
    point[3] = static_cast<char>('0' + time % 10);
    return point + 4;
}

inline void append_time(std::string& out, std::string_view key, std::int64_t nanoseconds) {
    std::array<char, most_time_bytes> text;
    out.append(key).append(
        text.data(), static_cast<std::size_t>(write_time(text.data(), nanoseconds) - text.data()));
}

/// Makes `args` of the members from `first` on, if there are any. Each has a comma before it.
inline void close_arguments(std::string& out, std::size_t first) {
    if (out.size() > first) {
        out.replace(first, 1, R"(,"args":{)").append("}");
    }
}

/// As members of `args`, each with a comma before it. The category is not among them.
void append_details(std::string& out, const Details& details);

/// As one member of `args`, with a comma before it, for a range of that length.
void append_usage(std::string& out, const ThreadUsage& usage, std::int64_t length_ns);

/// As an object.
void append_call_totals(std::string& out, const CallTotals& totals);

/// Each has a comma before it.
void append_members(std::string& out, const std::vector<Argument>& members);

/// The object with the format's version, and all that holds for the whole file.
void append_facts(std::string& out, const TraceFacts& facts, std::uint64_t unfinished);

}  // namespace tare::detail
