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
struct TracyProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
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

class TracySubject final : public Subject {
public:
    TracySubject() : Subject{&scenarios::iterate<TracyProbe<false>>} {}

    [[nodiscard]] bool records() const override { return true; }
    /// It faults each page in as it comes to it.
    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    void meet(const std::function<Workload()>& make_workload) override {
        Workload workload = make_workload();
        scenarios::iterate<NamingProbe>(workload, 1);
    }
    void start(RefillObserver* /*observer*/) override {
        queued_before_ = tracy::GetToken()->size_approx();
    }
    [[nodiscard]] Recorded inspect() const override {
        const std::size_t events = tracy::GetToken()->size_approx() - queued_before_;
        return {.ranges = events / 2, .bytes = events * sizeof(tracy::QueueItem)};
    }

private:
    std::size_t queued_before_ = 0;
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
    return run_peer(
        argc, argv,
        {"tracy", 80, [] { return std::make_unique<TracySubject>(); },
         &tare::scenarios::iterate<TracyProbe<true>>, &single_ranges<TracyProbe<false>>});
}
