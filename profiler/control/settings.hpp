#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <tare/recording.hpp>

/// The TARE_* environment variables. Each parser throws std::invalid_argument with the cause.
namespace tare::detail {

/// "8MiB", "1.5 GB", "300k" or plain bytes.
std::size_t parse_memory_limit(std::string_view text);
WhenFull parse_when_full(std::string_view text);
int parse_snapshot_signal(std::string_view text);

/// Fills in %p, %r and %%.
std::string expand_path(std::string_view pattern, long process, std::string_view rank);

/// This process's rank, as its launcher gives it; "0" without one.
std::string launcher_rank();

/// Prints one line on standard error.
void warn(std::string_view message) noexcept;

/// `options`, with the environment's settings for what they leave open.
Options with_environment(Options options);

/// The signal that TARE_SNAPSHOT_SIGNAL names.
std::optional<int> snapshot_signal();

}  // namespace tare::detail
