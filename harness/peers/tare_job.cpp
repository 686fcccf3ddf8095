// tare as its users run it. TARE_TRACE makes it stream or sample. Without that, it records in
// memory and saves afterwards.

#include <cstdlib>
#include <optional>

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
        if (std::getenv("TARE_TRACE") == nullptr) {
            recording.emplace();
        }
    }
    static void stop() {
        if (recording) {
            recording->stop().save("run.tare");
        }
    }
    static void stop_and_save(const char* path) {
        if (recording) {
            recording->stop().save(path);
        }
    }

    static inline std::optional<Recording> recording;
};

}  // namespace
}  // namespace tare::harness

int main() { return tare::harness::run_job<tare::harness::Tare>(); }
