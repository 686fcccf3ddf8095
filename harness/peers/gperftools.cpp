// The CPU profiler of gperftools, with the settings that contestants/gperftools.sh gives.

#include <gperftools/profiler.h>
#include <sys/time.h>

#include <stdexcept>

#include "harness/peers/function_ranges.hpp"

namespace tare::harness {
namespace {

struct Gperftools : SampledFunctions {
    using Baseline = Gperftools;

    static void start() {
        if (ProfilerStart("profile") == 0) {
            throw std::runtime_error{"gperftools could not be started"};
        }
        getitimer(ITIMER_REAL, &running);
        running.it_value = running.it_interval;
    }
    static void stop() { ProfilerStop(); }

    /// It has no pause of its own, so this stops its timer. The rest of the period is kept, or a
    /// turn that is shorter than one would never be sampled.
    static void switch_sampling(bool is_on) {
        constexpr itimerval stopped{};
        itimerval before{};
        setitimer(ITIMER_REAL, is_on ? &running : &stopped, &before);
        running.it_value = timerisset(&before.it_value) ? before.it_value : running.it_value;
    }

    static inline itimerval running{};
};

}  // namespace
}  // namespace tare::harness

int main() { return tare::harness::run_job<tare::harness::Gperftools>(); }
