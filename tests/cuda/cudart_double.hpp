#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

/// Stands in for the runtime and driver calls that tare makes, and behaves as their documentation
/// says. Its time moves only when something waits. No published figure comes from it.
namespace tare::test {

struct FakeGpus {
    int count = 8;
    cudaError_t count_error = cudaSuccess;  ///< Which leaves the count unwritten.
    std::int64_t now_ns = 0;
    /// How far the time moves when a query finds an event not ready.
    std::int64_t poll_ns = 1'000'000;
    /// The timing query that fails, counting from 1.
    int failing_query = 0;
    bool can_create_events = true;

    // What has happened.
    std::set<int> reached{};  ///< Devices that some call has started or used.
    /// Calls that the documentation forbids, or whose effect it leaves undefined.
    std::vector<std::string> violations{};
    /// Work on a legacy stream, which every blocking stream of its device waits for.
    int barriers = 0;
    int live_events = 0;
    int most_live_events = 0;
    int synchronisations = 0;
    int queries = 0;
};

/// For tests to read and set while no other thread makes a call.
FakeGpus& gpus();
/// Forgets all but the events, and sets the time to the host's.
void reset_gpus();
std::int64_t fake_now() noexcept;

}  // namespace tare::test
