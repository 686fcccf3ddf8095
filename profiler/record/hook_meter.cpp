#include "profiler/record/hook_meter.hpp"

#include <cmath>

#include <tare/detail/shipped.hpp>

#include "profiler/record/call_tree.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/own_time.hpp"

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

double HookMeter::ticks_of_reads() const noexcept {
    // The timing's own two reads add the time of one more.
    return ticks_of([&] {
        for (int read = 1; read < probe_calls; ++read) {
            static_cast<void>(now());
        }
    });
}

void HookMeter::record(Hook hook, HookCost cost) const noexcept {
    const auto priced = [](double ticks) {
        return static_cast<Word>(std::fmin(ticks * HookCosts::priced_calls, max_value));
    };
    const HookCosts costs{static_cast<Word>(hook), priced(cost.inside), priced(cost.outside)};
    if (is_sampled()) {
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
