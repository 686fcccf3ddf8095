#include "tests/cuda/cudart_double.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include <tare/detail/posix_clock.hpp>

#include "scenarios/gpu/spin.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct CUgraph_st {
    std::size_t nodes = 0;
    bool is_invalidated = false;
};

struct CUstream_st {
    int device = 0;
    bool is_blocking = true;
    std::int64_t busy_until_ns = 0;
    CUgraph_st* capture = nullptr;
};

struct CUevent_st {
    int device = 0;
    std::optional<std::int64_t> at_ns{};
    bool is_captured = false;
};

struct CUmemPoolHandle_st {
    std::uint64_t reserved = 0;
    std::uint64_t high = 0;
};

namespace {

constexpr std::int64_t launch_latency_ns = 2000;

std::recursive_mutex mutex;
using Lock = std::lock_guard<std::recursive_mutex>;
tare::test::FakeGpus state;
std::map<int, CUstream_st> legacy_streams;
std::array<CUmemPoolHandle_st, 8> pools;
std::set<CUstream_st*> capturing;
thread_local int current = 0;
thread_local cudaStreamCaptureMode own_mode = cudaStreamCaptureModeGlobal;

CUstream_st& use(cudaStream_t stream) {
    legacy_streams[current].device = current;
    CUstream_st& found = stream != nullptr ? *stream : legacy_streams[current];
    state.reached.insert(found.device);
    return found;
}

bool blocks_legacy(const CUstream_st* stream) {
    return stream->is_blocking && stream->device == current;
}

/// A call that is unsafe during any capture, unless the thread's mode is relaxed.
bool breaks_captures() {
    if (own_mode == cudaStreamCaptureModeRelaxed || capturing.empty()) {
        return false;
    }
    for (const CUstream_st* stream : capturing) {
        stream->capture->is_invalidated = true;
    }
    return true;
}

/// Returns when the work ends, or nothing if it was captured.
std::optional<std::int64_t> enqueue(cudaStream_t handle, std::int64_t length_ns) {
    for (const CUstream_st* other : capturing) {
        other->capture->is_invalidated |= handle == nullptr && blocks_legacy(other);
    }
    CUstream_st& stream = use(handle);
    if (stream.capture != nullptr) {
        ++stream.capture->nodes;
        return std::nullopt;
    }
    return stream.busy_until_ns =
               std::max(stream.busy_until_ns, state.now_ns + launch_latency_ns) + length_ns;
}

cudaError_t status_of(cudaEvent_t event) {
    state.reached.insert(event->device);
    if (breaks_captures()) {
        return cudaErrorStreamCaptureUnsupported;
    }
    if (event->is_captured) {
        return cudaErrorCapturedEvent;
    }
    if (event->at_ns > state.now_ns) {
        state.now_ns += state.poll_ns;
        return cudaErrorNotReady;
    }
    return cudaSuccess;
}

cudaError_t wait_until(std::int64_t time_ns) {
    ++state.synchronisations;
    state.now_ns = std::max(state.now_ns, time_ns);
    return breaks_captures() ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

}  // namespace

tare::test::FakeGpus& tare::test::gpus() { return state; }

void tare::test::reset_gpus() {
    state = {.now_ns = static_cast<std::int64_t>(detail::read_posix_clock(CLOCK_MONOTONIC)),
             .live_events = state.live_events};
    legacy_streams.clear();
    pools = {};
    current = 0;
}

std::int64_t tare::test::fake_now() noexcept {
    const Lock lock{mutex};
    return state.now_ns;
}

cudaError_t tare::scenarios::launch_spin(cudaStream_t stream, std::uint64_t nanoseconds) {
    const Lock lock{mutex};
    enqueue(stream, static_cast<std::int64_t>(nanoseconds));
    return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorSystemDriverMismatch ? "driver mismatch" : "some error";
}
cudaError_t cudaGetLastError() { return cudaErrorMemoryAllocation; }

cudaError_t cudaGetDeviceCount(int* count) {
    *count = state.count_error == cudaSuccess ? state.count : *count;
    return state.count_error;
}

cudaError_t cudaGetDevice(int* device) {
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    const Lock lock{mutex};
    state.reached.insert(current = device);
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    std::swap(*mode, own_mode);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    const Lock lock{mutex};
    use(*stream = new CUstream_st{current, flags != cudaStreamNonBlocking});
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    const Lock lock{mutex};
    return wait_until(use(stream).busy_until_ns);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    const Lock lock{mutex};
    if (stream == nullptr && std::ranges::any_of(capturing, blocks_legacy)) {
        return cudaErrorStreamCaptureImplicit;
    }
    *status = use(stream).capture != nullptr ? cudaStreamCaptureStatusActive
                                             : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
    const Lock lock{mutex};
    stream->capture = new CUgraph_st;
    capturing.insert(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    const Lock lock{mutex};
    capturing.erase(stream);
    *graph = std::exchange(stream->capture, nullptr);
    return (*graph)->is_invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* /*nodes*/, std::size_t* count) {
    *count = graph->nodes;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete graph;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    const Lock lock{mutex};
    if (!state.can_create_events) {
        return cudaErrorMemoryAllocation;
    }
    state.reached.insert(current);
    state.most_live_events = std::max(state.most_live_events, ++state.live_events);
    *event = new CUevent_st{current};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    const Lock lock{mutex};
    --state.live_events;
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    const Lock lock{mutex};
    if (use(stream).device != event->device) {
        return cudaErrorInvalidResourceHandle;
    }
    event->at_ns = enqueue(stream, 0);
    event->is_captured = !event->at_ns;
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    const Lock lock{mutex};
    return status_of(event);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    const Lock lock{mutex};
    return wait_until(event->at_ns.value_or(0));
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    const Lock lock{mutex};
    for (cudaEvent_t event : {start, end}) {
        if (const cudaError_t status = status_of(event); status != cudaSuccess) {
            return status;
        }
    }
    if (!start->at_ns || !end->at_ns || start->device != end->device ||
        ++state.queries == state.failing_query) {
        return cudaErrorInvalidResourceHandle;
    }
    *milliseconds = static_cast<float>(static_cast<double>(*end->at_ns - *start->at_ns) / 1e6);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    const Lock lock{mutex};
    state.reached.insert(device);
    *pool = &pools.at(static_cast<std::size_t>(device));
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    const Lock lock{mutex};
    *static_cast<std::uint64_t*>(value) =
        attribute == cudaMemPoolAttrReservedMemHigh ? pool->high : 0;
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    const Lock lock{mutex};
    if (attribute != cudaMemPoolAttrReservedMemHigh || *static_cast<std::uint64_t*>(value) != 0) {
        return cudaErrorInvalidValue;
    }
    pool->high = pool->reserved;
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
    const Lock lock{mutex};
    CUmemPoolHandle_st& pool = pools.at(static_cast<std::size_t>(use(stream).device));
    pool.high = std::max(pool.high, pool.reserved += bytes);
    *memory = new std::size_t{bytes};
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
    const Lock lock{mutex};
    pools.at(static_cast<std::size_t>(use(stream).device)).reserved -=
        *static_cast<std::size_t*>(memory);
    delete static_cast<std::size_t*>(memory);
    return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
