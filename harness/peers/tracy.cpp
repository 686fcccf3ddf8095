// Tracy. With no capture program attached, its events pile up in its queue.

#include <array>
#include <cstdlib>
#include <thread>
#include <tracy/Tracy.hpp>

#include "harness/measure/trial.hpp"
#include "harness/peers/job.hpp"
#include "harness/peers/tracy_capture.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

/// A lasting source location for each name, which is Tracy's cheapest kind of zone.
std::array<tracy::SourceLocationData, 1024> locations;
bool is_on = false;

template <bool can_be_off>
struct TracyZones {
    template <class Body>
    [[gnu::always_inline]] static void range(const Name& name, Body body) {
        const tracy::ScopedZone zone{&locations[detail::label_of(name).id % locations.size()], 0,
                                     !can_be_off || is_on};
        body();
    }
};

struct NamingProbe : scenarios::WithoutLinks {
    template <class Body>
    void range(const Name& name, Body body) {
        const detail::Label& label = detail::label_of(name);
        locations.at(label.id) = {label.data, __func__, "scenario", 1, 0};
        body();
    }
};

struct Tracy : TracyZones<false> {
    using OffProbe = ProfilerProbe<TracyZones<true>>;

    static void learn_names(Workload& workload) { scenarios::iterate<NamingProbe>(workload, 1); }
    static void start() { queued_before = tracy::GetToken()->size_approx(); }
    static std::size_t recorded() { return events() / 2; }

private:
    static std::size_t events() { return tracy::GetToken()->size_approx() - queued_before; }

    static inline std::size_t queued_before = 0;
};

/// Its stream has no reader here, so it has no count of ranges. Its queue must drain instead.
struct AttachedTracy : TracyZones<false> {
    static void learn_names(Workload& workload) { Tracy::learn_names(workload); }
    static void start() { attach_tracy_capture(); }
    static void stop() {
        const double deadline_ns = now_ns() + 60e9;
        do {
            std::this_thread::sleep_for(std::chrono::milliseconds{20});
        } while (tracy::GetToken()->size_approx() > 0 && now_ns() < deadline_ns);
        std::this_thread::sleep_for(std::chrono::milliseconds{20});  // For its last frame.
        if (tracy::GetToken()->size_approx() > 0 || !tracy::GetProfiler().IsConnected()) {
            throw std::runtime_error{"Tracy did not send all of its events"};
        }
    }
    static std::size_t sent_bytes() { return bytes_captured_from_tracy(); }
};

}  // namespace
}  // namespace tare::harness

// NOLINTNEXTLINE(bugprone-exception-escape): the process of a job fails by it.
int main() {
    using namespace tare::harness;
    __asm__ volatile(""
                     :
                     : "r"(&is_on)
                     : "memory");  // Or the zones that are off would be compiled out.
    // At a normal exit the client would wait for a capture's last questions.
    std::_Exit(std::getenv("TARE_TRACY_ATTACHED") != nullptr ? run_job<AttachedTracy>()
                                                             : run_job<Tracy>());
}
