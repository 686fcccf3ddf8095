#pragma once

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <tare/recording.hpp>

#include "profiler/base/warn.hpp"
#include "profiler/model/call_totals.hpp"

/// The TARE_* environment variables. Each parser throws std::invalid_argument with the cause.
namespace tare::detail {

/// "8MiB", "1.5 GB", "300k" or plain bytes.
std::size_t parse_memory_limit(std::string_view text);
Clock parse_clock(std::string_view text);
WhenFull parse_when_full(std::string_view text);
int parse_snapshot_signal(std::string_view text);
/// "1", "on", "no" and the like.
bool parse_switch(std::string_view text);
/// A time with its unit, such as "20ms" or "1.5 s", in nanoseconds.
std::int64_t parse_duration(std::string_view text);
/// A name and a time, such as "request:20ms".
SlowRule parse_slow_rule(std::string_view text);
/// Null for tracing.
Mode parse_mode(std::string_view text);

/// Fills in %p, %r and %%.
std::string expand_path(std::string_view pattern, long process, int rank);

/// Where this library was loaded from, and so where its companions are.
std::filesystem::path library_folder();

/// Empty if the variable is unset.
inline std::string read_text_setting(const char* name) {
    const char* const text = secure_getenv(name);
    return text != nullptr ? text : "";
}

/// Absent if the variable is unset or empty, or, with a warning, if `parse` refuses it.
template <class T>
std::optional<T> read_setting(const char* name, T (*parse)(std::string_view)) {
    const std::string text = read_text_setting(name);
    if (text.empty()) {
        return std::nullopt;
    }
    try {
        return parse(text);
    } catch (const std::invalid_argument& error) {
        warn(std::string{name}.append("=").append(text).append(" is ignored: ") + error.what() +
             '.');
        return std::nullopt;
    }
}

/// `options`, with the environment's settings for what they leave open.
Options with_environment(Options options);

/// The mode that TARE_MODE names. It is for the program's own ranges, and not for nets or NVTX.
Mode mode_from_environment();

/// The signal that TARE_SNAPSHOT_SIGNAL names.
std::optional<int> snapshot_signal();

}  // namespace tare::detail
