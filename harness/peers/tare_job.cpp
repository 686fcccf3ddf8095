// tare as its users run it. TARE_TRACE makes it stream or sample. Without that, it records in
// memory and saves afterwards.

#include <cstdlib>
#include <fstream>
#include <optional>

#include "harness/measure/machine.hpp"
#include "harness/peers/job.hpp"

namespace tare::harness {
namespace {

struct Tare {
    using OffProbe = scenarios::PushPopProbe;
    using ShapesProbe = scenarios::InputsProbe<detail::FlatShapes>;

    template <class Body>
    [[gnu::always_inline]] static void range(const Name& name, Body body) {
        scenarios::PushPopProbe{}.range(name, body);
    }
    static void start() {
        if (std::getenv("TARE_TRACE") == nullptr && !is_pass("share")) {
            recording.emplace();
        }
    }
    static void switch_sampling(bool is_on) {
        if (!is_pass("share")) {
            return;
        }
        if (recording) {
            samples += summarize(recording->stop()).sampling.value_or(Sampling{}).samples;
            recording.reset();
        }
        if (is_on) {
            start_threads(false, [] { recording.emplace(Options{.mode = sampling_mode()}); });
            TARE_RANGE(
                "join");  // A thread's first range is a cost of starting, and has its own pass.
        }
    }
    static void stop() {
        if (is_pass("share")) {
            std::ofstream{"samples"} << samples << '\n';
        } else if (recording) {
            recording->stop().save("run.tare");
        }
    }
    static void stop_and_save(const char* path) {
        if (recording) {
            recording->stop().save(path);
        }
    }

    static inline std::optional<Recording> recording;
    static inline std::uint64_t samples = 0;
};

}  // namespace
}  // namespace tare::harness

int main() { return tare::harness::run_job<tare::harness::Tare>(); }
