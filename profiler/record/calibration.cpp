#include "profiler/record/calibration.hpp"

#include <algorithm>
#include <array>

namespace tare::detail {
namespace {

constexpr Word events_in_probe = 2 * ranges_in_probe;

/// A recording on the stack, which is like the writer's in all that an event's cost depends on.
class ScratchRecording {
public:
    explicit ScratchRecording(const Writer& real) noexcept : run_probe_{real.run_probe} {
        writer_.read_clock = real.read_clock;
        writer_.epoch = real.epoch;
        channel_.epoch.store_relaxed(real.epoch);
        channel_.end_of_values.store_relaxed(max_value + 1);
        writer_.cursor = &cursor_;
        writer_.block = &block_;
        writer_.ready_bytes = sizeof(block_) + sizeof(words_);
        cursor_.writer = &writer_;
        if (real.hot_path != HotPath::shut) {
            cursor_.limit.store_relaxed(reinterpret_cast<std::intptr_t>(words_.data()) +
                                        static_cast<std::int64_t>(sizeof(words_)));
        }
        writer_.upkeep_at = cursor_.base = real.read_clock();
    }

    /// At most max_value.
    Word ticks_of(Probe probe) noexcept {
        // Not at the very start, where the cold path would open the block with a tick event.
        cursor_.next.store_relaxed(words_.data() + 1);
        return static_cast<Word>(std::min<Ticks>(run_probe_(channel_, cursor_, probe), max_value));
    }

private:
    Channel channel_;
    RunProbe run_probe_;
    Cursor cursor_;
    Writer writer_;
    Block block_;
    /// They follow their block's header. The cold path never finds too few left.
    std::array<Word, 4 * reserved_words> words_;
};

auto two_of(ScratchRecording& scratch, Probe probe) noexcept {
    return std::ranges::minmax({scratch.ticks_of(probe), scratch.ticks_of(probe)});
}

EventCosts costs_of_two(Word shorter, Word longer) noexcept {
    // An interruption takes many times as long as a probe. The 1 is for a clock's rounding.
    return {.events = 2 * events_in_probe,
            .ticks = shorter + (longer <= shorter * 3 / 2 + 1 ? longer : shorter)};
}

}  // namespace

EventCosts time_plain_events(const Writer& writer) noexcept {
    ScratchRecording scratch{writer};
    const auto [shorter, longer] = two_of(scratch, Probe::plain);
    return costs_of_two(shorter, longer);
}

MeasuredCosts calibrate(Writer& writer) noexcept {
    ScratchRecording scratch{writer};
    const auto [shorter, longer] = two_of(scratch, Probe::plain);
    MeasuredCosts costs{costs_of_two(shorter, longer), {}};

    const auto price_of_words = [&, plain = shorter](Probe probe) {
        const Ticks more = std::clamp(two_of(scratch, probe).min, plain, 2 * plain) - plain;
        return static_cast<Word>(std::min<Ticks>(
            more * PayloadCosts::priced_words / (ranges_in_probe * more_words_in_probe),
            max_value));
    };
    // They are small beside an event's own cost, so they need not be as fresh.
    constexpr std::uint32_t payload_period = 32;
    if (writer.calibrations++ % payload_period == 0) {
        costs.payloads = {price_of_words(Probe::text), price_of_words(Probe::inputs)};
    }
    return costs;
}

}  // namespace tare::detail
