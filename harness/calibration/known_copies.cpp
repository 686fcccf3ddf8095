// A tare::Bench with two copies of one profiler, and a third that costs a quarter more.

#include <tare/bench.hpp>

#include "harness/calibration/known_stamps.hpp"

int main(int argc, char** argv) {
    using tare::harness::Stamps;
    static constexpr int none = 0;
    static constexpr int a_quarter = 25;
    tare::Bench bench;
    bench.add_profiler<Stamps<0, none>>("first");
    bench.add_profiler<Stamps<1, none>>("second");
    bench.add_profiler<Stamps<2, a_quarter>>("dearer");
    return bench.run(argc, argv);
}
