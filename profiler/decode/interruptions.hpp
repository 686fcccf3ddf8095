#pragma once

#include <array>
#include <cstdint>

#include <tare/detail/label.hpp>

namespace tare::detail {

/// Finds how much of a recording's time the machine took in short interruptions, such as a
/// hypervisor's. Those also fall in tare's own time, and would then weigh on the rows with the most
/// events. Probes are too small a sample to meet them, so this goes by the intervals between
/// events.
///
/// A long interval may be the program's own work. But the machine's interruptions come at one rate
/// whatever runs, so only a rate that every kind of interval has is taken for theirs.
class Interruptions {
public:
    /// An interval's kind is the range that began at its start, or 0 if none did.
    [[gnu::always_inline]] void add(NameId kind, std::int64_t length_ns) noexcept {
        const std::size_t place = kind % kinds;
        if (length_ns < shortest_ns) [[likely]] {
            usual_ns_[place] += length_ns;
        } else if (length_ns < longest_ns) {
            long_ns_[place] += length_ns;
            ++long_count_;
        }
    }

    /// What they add to the threads' time, as a share of it. 0 if the intervals do not show it.
    [[nodiscard]] double share() const noexcept;

private:
    static constexpr std::size_t kinds = 16;
    static constexpr std::int64_t shortest_ns = 4'000;
    static constexpr std::int64_t longest_ns = 200'000;

    std::array<std::int64_t, kinds> usual_ns_{};
    std::array<std::int64_t, kinds> long_ns_{};
    std::int64_t long_count_ = 0;
};

}  // namespace tare::detail
