// perf starts this program, and samples its call stacks. contestants/perf.sh makes the two pipes.

#include <fstream>
#include <stdexcept>
#include <string>

#include "harness/peers/function_ranges.hpp"

namespace tare::harness {
namespace {

struct Perf : SampledFunctions {
    using Baseline = Perf;

    static void switch_sampling(bool is_on) {
        static std::ofstream control{"control"};
        static std::ifstream answers{"answers"};
        control << (is_on ? "enable\n" : "disable\n") << std::flush;
        if (std::string answer; !std::getline(answers, answer)) {
            throw std::runtime_error{"perf did not answer on its control pipe"};
        }
    }
};

}  // namespace
}  // namespace tare::harness

int main() { return tare::harness::run_job<tare::harness::Perf>(); }
