// A tare::Bench with two copies of one profiler, and a third that costs a quarter more.

#include <array>
#include <chrono>

#include <tare/bench.hpp>

namespace {

/// Reads the clock at each end of a range, and for `extra_quarters` of its ranges does all of that
/// twice. Each `copy` has code and events of its own.
template <int copy, unsigned extra_quarters>
struct Stamps {
    static inline std::array<std::chrono::steady_clock::time_point, 1024> events;
    static inline unsigned count = 0;
    static inline unsigned ranges = 0;

    [[gnu::noinline]] static void stamp() {
        events[count++ % events.size()] = std::chrono::steady_clock::now();
    }

    static void begin(const char* /*name*/) { stamp(); }
    static void end() {
        stamp();
        if (ranges++ % 4 < extra_quarters) {
            stamp();
            stamp();
        }
    }
    static void start() { ranges = 0; }
    static unsigned recorded() { return ranges; }
};

}  // namespace

int main(int argc, char** argv) {
    tare::Bench bench;
    bench.add_profiler<Stamps<0, 0>>("first");
    bench.add_profiler<Stamps<1, 0>>("second");
    bench.add_profiler<Stamps<2, 1>>("dearer");
    return bench.run(argc, argv);
}
