#pragma once

#include <cstdint>
#include <vector>

#include "profiler/record/back_end.hpp"
#include "profiler/record/block.hpp"
#include "profiler/record/calibration.hpp"
#include "profiler/record/page_resource.hpp"
#include "profiler/trace/source.hpp"

namespace tare::detail {

/// The part of a block that had been published when the trace was taken.
struct Piece {
    Block* block;
    std::span<const Word> events;
    ThreadIdentity thread;
};

/// A recording's blocks as they were written, and what it takes to decode them.
struct TraceData final : TraceSource {
    /// Each thread's are in order. Each holds its block.
    std::pmr::vector<Piece> pieces{&immortal<PageResource>()};
    Setup setup{};
    Timeline timeline;
    std::uint32_t process = 0;
    std::optional<int> rank;
    std::uint64_t start_unix_ns = 0;
    std::uint64_t refill_ns = 0;
    std::uint64_t stray_ends = 0;
    Losses losses;
    std::vector<DeviceIntervals> devices;

    ~TraceData() override;

    void hold(Block* block, const Word* end);

    [[nodiscard]] TraceFacts facts() const override;
    [[nodiscard]] std::uint64_t dropped_ranges() const noexcept override { return losses.ranges; }
    void visit(TraceVisitor& visitor) const override;
    [[nodiscard]] std::vector<InputText> inputs(const Span& span) const override;
    [[nodiscard]] Extras extras(const Span& span) const override;

    /// Null if the span has none, or it has been discarded.
    [[nodiscard]] const DeviceInterval* interval_of(const Span& span) const noexcept;
};

}  // namespace tare::detail
