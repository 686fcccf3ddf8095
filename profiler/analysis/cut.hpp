#pragma once

#include <cstdint>
#include <limits>

#include <tare/trace.hpp>

#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Times count from the start of the trace.
struct Cut {
    std::int64_t from_ns = 0;
    std::int64_t to_ns = std::numeric_limits<std::int64_t>::max();
    /// The minimum recorded length of a range. If set, all arrows are dropped, since their ranges
    /// may be.
    std::int64_t least_ns = 0;

    bool operator==(const Cut&) const = default;
};

/// The part of a trace that lies within a cut. A range that reaches beyond it is shortened to it.
/// Call totals have no times, so they are left out unless the cut takes nothing.
/// Times stay as they were, and nothing is held but the open ranges. Its facts say what was cut.
class CutTrace final : public TraceSource {
public:
    CutTrace(const Trace& whole, const Cut& cut);

    [[nodiscard]] const TraceFacts& facts() const noexcept override { return facts_; }
    TraceFacts visit(TraceVisitor& visitor) const override;

    // Of the latest visit. The facts are the whole trace's.
    [[nodiscard]] std::uint64_t spans_kept() const { return spans_kept_; }
    [[nodiscard]] const TraceFacts& last_facts() const { return last_facts_; }

private:
    Trace whole_;
    Cut cut_;
    TraceFacts facts_;
    mutable std::uint64_t spans_kept_ = 0;
    mutable TraceFacts last_facts_;
};

}  // namespace tare::detail
