#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace tare {

class Trace;

namespace detail {
struct TraceData;
const TraceData& data_of(const Trace& trace) noexcept;
}  // namespace detail

/// What one recording holds. Immutable; copies share the events.
class Trace {
public:
    // Copies stand in for moves, so that no Trace is ever empty-handed.
    Trace(const Trace&) = default;
    Trace& operator=(const Trace&) = default;

    /// Writes the format that the extension names: `.json` is a Chrome trace. On failure it throws
    /// std::runtime_error, and both this trace and any older file at `path` are intact.
    void save(const std::filesystem::path& path) const;

    /// Ranges that could not be recorded, for want of memory.
    [[nodiscard]] std::uint64_t dropped_ranges() const noexcept;

private:
    friend class Recording;
    friend const detail::TraceData& detail::data_of(const Trace& trace) noexcept;

    explicit Trace(std::shared_ptr<const detail::TraceData> data) noexcept;

    std::shared_ptr<const detail::TraceData> data_;
};

}  // namespace tare
