#pragma once

#include <array>
#include <chrono>

namespace tare::harness {

/// A profiler of known cost. It reads the clock at each end of a range, and for `extra_percent` of
/// its ranges does all of that twice. Each `copy` has code and events of its own.
template <int copy, const int& extra_percent>
struct Stamps {
    static inline std::array<std::chrono::steady_clock::time_point, 1024> events;
    static inline unsigned count = 0;
    static inline unsigned ranges = 0;
    static inline int owed_percent = 0;

    [[gnu::noinline]] static void stamp() {
        events[count++ % events.size()] = std::chrono::steady_clock::now();
    }

    static void begin(const char* /*name*/) { stamp(); }
    static void end() {
        stamp();
        ++ranges;
        owed_percent += extra_percent;
        if (owed_percent >= 100) {
            owed_percent -= 100;
            stamp();
            stamp();
        }
    }
    static void start() { ranges = 0; }
    static unsigned recorded() { return ranges; }
};

}  // namespace tare::harness
