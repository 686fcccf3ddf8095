#include "profiler/record/hook_meter.hpp"

#include <cmath>

#include <tare/detail/shipped.hpp>

#include "profiler/record/calibration.hpp"
#include "profiler/record/call_tree.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/own_time.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {

std::optional<HookMeter> HookMeter::of_this_thread() noexcept {
    if (const Epoch epoch = Shipped::live(); epoch == off || shipped_cursor.epoch() != epoch) {
        return std::nullopt;
    }
    const Writer& writer = writer_of(shipped_cursor);
    const bool is_corrected =
        writer.tree != nullptr || (writer.run_probe != nullptr && writer.forwarder == nullptr);
    return is_corrected ? std::optional{HookMeter{writer}} : std::nullopt;
}

void HookMeter::imitate_recording(ProbeRecording& probe) const noexcept {
    if (is_sampled()) {
        probe.count_calls();
    } else if (writer_->hot_path == HotPath::own_clock) {
        probe.write_events();
    } else {
        probe.read_stamps(nullptr);
    }
}

HookCost HookMeter::divide(double added, Timing stamped) const noexcept {
    double cost = added / ProbeRecording::calls;
    // Each event has its price already.
    if (!is_sampled() && writer_->hot_path == HotPath::own_clock) {
        const EventCosts events = time_plain_events(*writer_);
        cost -= 2.0 * events.ticks / events.events;
    }
    cost = std::max(0.0, cost);
    // Half of what recording costs lies on either side of an event, and so does half of a stamp.
    const double excess_inside = (2 * stamped.inside - stamped.whole) / ProbeRecording::calls;
    const double inside = std::clamp((cost + excess_inside) / 2, 0.0, cost);
    return {inside, cost - inside};
}

void HookMeter::record(Hook hook, HookCost cost) const noexcept {
    const auto priced = [](double ticks) {
        return static_cast<Word>(std::fmin(ticks * HookCosts::priced_calls, max_value));
    };
    const HookCosts costs{static_cast<Word>(hook), priced(cost.inside), priced(cost.outside)};
    if (is_sampled()) {
        change_if_running(*writer_->channel, writer_->epoch, [](Session& session) {
            if (!session.setup.has_given_memory_limit) {
                session.setup.memory_limit = default_sampling_memory_limit_with_hooks;
            }
        });
        writer_->tree->add_hook_costs(*writer_, costs);
    } else {
        record_extension(*writer_, Extension::hook_costs, costs);
    }
}

void HookMeter::record_own_time(Ticks ticks) const noexcept {
    if (!is_sampled()) {
        record_extension(*writer_, Extension::own_time, ticks);
    }
}

}  // namespace tare::detail
