// A tare::Bench with one profiler, and a copy that stalls for 20 ms in every 200,000 ranges. That
// adds 100 ns to a range.

#include <ctime>

#include <tare/bench.hpp>

#include "harness/calibration/known_stamps.hpp"

namespace {

constexpr int none = 0;

struct Stalling : tare::harness::Stamps<1, none> {
    static void end() {
        Stamps::end();
        if (ranges % 200'000 == 0) {
            // By CPU time: a spin until a time of day would cost less whenever it is preempted.
            const std::clock_t until = std::clock() + CLOCKS_PER_SEC / 50;
            while (std::clock() < until) {
            }
        }
    }
};

}  // namespace

int main(int argc, char** argv) {
    tare::Bench bench;
    bench.add_profiler<tare::harness::Stamps<0, none>>("steady");
    bench.add_profiler<Stalling>("stalling");
    return bench.run(argc, argv);
}
