#pragma once

#include <optional>

#include "profiler/record/events.hpp"
#include "profiler/record/writer.hpp"

namespace tare::detail {

struct MeasuredCosts {
    EventCosts events;
    std::optional<PayloadCosts> payloads;  ///< Only now and then.
};

/// Measures what an event costs the calling thread now, in the time of about twenty ranges.
MeasuredCosts calibrate(Writer& writer) noexcept;
/// The part of that which it always does.
EventCosts time_plain_events(const Writer& writer) noexcept;

}  // namespace tare::detail
