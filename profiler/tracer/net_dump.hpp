#pragma once

#include <cstdint>
#include <vector>

#include <tare/net_tracer.hpp>

#include "profiler/formats/writers.hpp"
#include "profiler/record/recorded_blocks.hpp"

namespace tare::detail {

using CancelledPayload = AttachmentPayload<Attachment::cancelled, bool>;

/// What all of one tracer's dumps share.
struct NetDescription {
    std::vector<NetOperator> operators;
    bool linearize = false;
    /// When the tracer was made, from which its times count.
    std::int64_t origin_monotonic_ns = 0;
    std::uint64_t origin_unix_ns = 0;
};

/// Writes a JSON array of B and E events. Returns what the user is to be warned of.
std::vector<std::string> write_net_dump(const RecordedBlocks& events, const NetDescription& net,
                                        const Sink& sink);

}  // namespace tare::detail
