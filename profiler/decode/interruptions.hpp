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
        // Names share tallies, but never with kind 0: a loop of one name has only those two kinds.
        Tally& tally = kinds_[kind % name_tallies + (kind != 0 ? 1 : 0)];
        if (length_ns < shortest_ns) [[likely]] {
            tally.usual_ns += length_ns;
            ++tally.usual_count;
        } else if (length_ns < longest_ns) {
            tally.long_ns += length_ns;
            ++tally.long_count;
        }
    }

    /// The share that interruptions add to thread time. 0 if the intervals do not show it.
    [[nodiscard]] double share() const noexcept;

private:
    struct Tally {
        std::int64_t usual_ns = 0;
        std::int64_t usual_count = 0;
        std::int64_t long_ns = 0;
        std::int64_t long_count = 0;

        Tally operator+(const Tally& more) const noexcept {
            return {usual_ns + more.usual_ns, usual_count + more.usual_count,
                    long_ns + more.long_ns, long_count + more.long_count};
        }
        /// If it had `more_ns` in long intervals besides.
        [[nodiscard]] double share(double more_ns = 0) const noexcept {
            return (static_cast<double>(long_ns) + more_ns) /
                   static_cast<double>(usual_ns > 0 ? usual_ns : 1);
        }
    };

    static constexpr std::int64_t shortest_ns = 4'000;
    static constexpr std::int64_t longest_ns = 200'000;
    static constexpr NameId name_tallies = 16;

    std::array<Tally, 1 + name_tallies> kinds_{};
};

}  // namespace tare::detail
