// A tare::Bench with one profiler. Builds differ by `extra_percent` of its cost, and by nothing in
// their code.

#include <tare/bench.hpp>

#include "harness/calibration/known_stamps.hpp"

extern const int extra_percent;

int main(int argc, char** argv) {
    tare::Bench bench;
    bench.add_profiler<tare::harness::Stamps<0, extra_percent>>("stamps");
    return bench.run(argc, argv);
}
