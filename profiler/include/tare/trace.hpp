#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace tare {

class Trace;

namespace detail {
class TraceSource;
Trace make_trace(std::shared_ptr<const TraceSource> source) noexcept;
const TraceSource& source_of(const Trace& trace) noexcept;
}  // namespace detail

/// What one recording or one file holds. Immutable; copies share the events.
class Trace {
public:
    // Copies stand in for moves, so that no Trace is ever empty-handed.
    Trace(const Trace&) = default;
    Trace& operator=(const Trace&) = default;

    /// Writes the format that the extension names: `.tare` for tare's own, `.json` or `.json.gz`
    /// for a Chrome trace, `.folded` for a flame graph, and `.pb.gz` for pprof. On failure it
    /// throws std::runtime_error, and both this trace and any older file at `path` are intact.
    void save(const std::filesystem::path& path) const;

    /// Ranges that are missing, because of the memory limit or for want of memory.
    [[nodiscard]] std::uint64_t dropped_ranges() const noexcept;

private:
    friend Trace detail::make_trace(std::shared_ptr<const detail::TraceSource> source) noexcept;
    friend const detail::TraceSource& detail::source_of(const Trace& trace) noexcept;

    explicit Trace(std::shared_ptr<const detail::TraceSource> source) noexcept;

    std::shared_ptr<const detail::TraceSource> source_;
};

}  // namespace tare
