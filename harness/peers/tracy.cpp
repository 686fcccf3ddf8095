// Tracy, with no capture program attached: its events pile up in its queue.

#include <array>
#include <tracy/Tracy.hpp>

#include "harness/peers/peer_suite.hpp"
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
    using Off = TracyZones<true>;
    static constexpr const char* name = "tracy";
    static constexpr std::size_t most_range_bytes = 80;
    static constexpr bool counts_long_recordings = true;

    static void learn_names(Workload& workload) { scenarios::iterate<NamingProbe>(workload, 1); }
    static void start() { queued_before = tracy::GetToken()->size_approx(); }
    static std::size_t recorded() { return events() / 2; }
    static std::size_t recorded_bytes() { return events() * sizeof(tracy::QueueItem); }

private:
    static std::size_t events() { return tracy::GetToken()->size_approx() - queued_before; }

    static inline std::size_t queued_before = 0;
};

}  // namespace
}  // namespace tare::harness

// NOLINTNEXTLINE(bugprone-exception-escape): the process of a job fails by it.
int main(int argc, char** argv) {
    using namespace tare::harness;
    __asm__ volatile(""
                     :
                     : "r"(&is_on)
                     : "memory");  // Or the zones that are off would be compiled out.
    return run_peer<Tracy>(argc, argv);
}
