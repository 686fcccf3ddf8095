// LTTng-UST, with a tracepoint at each end of a range. contestants/lttng.sh runs its daemon.

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE

#include "harness/peers/job.hpp"
#include "harness/peers/lttng_provider.h"

namespace tare::harness {
namespace {

struct Lttng {
    template <class Body>
    [[gnu::always_inline]] static void range(const Name& name, Body body) {
        lttng_ust_tracepoint(range, begin, static_cast<unsigned char>(slot_of(name)));
        body();
        lttng_ust_tracepoint(range, end);
    }
};

}  // namespace
}  // namespace tare::harness

int main() { return tare::harness::run_job<tare::harness::Lttng>(); }
