#include "tests/cuda/cudart_double.hpp"

#include <cuda.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include <tare/detail/posix_clock.hpp>

#include "scenarios/gpu/spin.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct CUgraph_st {
    std::size_t nodes = 0;
    bool is_invalidated = false;
};

/// A device's primary context. A reset ends it, and the next use starts it under a new id.
struct CUctx_st {
    unsigned long long id = 0;  ///< 0 while it is not started.
    /// The latest end of work on a blocking stream, and on the legacy stream.
    std::int64_t blocking_until_ns = 0;
    std::int64_t legacy_until_ns = 0;
};

struct CUstream_st {
    int device = 0;
    unsigned long long context_id = 0;  ///< 0 once it is destroyed.
    bool is_blocking = true;
    std::int64_t busy_until_ns = 0;
    CUgraph_st* capture = nullptr;
};

struct CUevent_st {
    int device = 0;
    unsigned long long context_id = 0;  ///< 0 once it is destroyed.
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
std::array<CUctx_st, 8> contexts;
unsigned long long contexts_started = 0;
// Handles are never freed, so that the use of a dead one can be reported.
std::deque<CUevent_st> events;
std::deque<CUstream_st> streams;
/// By context, and by thread for a per-thread stream.
std::map<std::pair<unsigned long long, std::thread::id>, CUstream_st> default_streams;
std::array<CUmemPoolHandle_st, 8> pools;
std::set<CUstream_st*> capturing;
/// The thread's stack of current contexts. With none, its device is 0.
thread_local std::vector<CUctx_st*> own_contexts;
thread_local cudaStreamCaptureMode own_mode = cudaStreamCaptureModeGlobal;
thread_local bool is_in_host_function = false;

/// Every call holds one.
class Call {
public:
    Call() {
        if (is_in_host_function) {
            state.violations.emplace_back("a call in a host function");
        }
    }

private:
    Lock lock_{mutex};
};

int current_device() {
    return own_contexts.empty() ? 0 : static_cast<int>(own_contexts.back() - contexts.data());
}

CUctx_st& context_of(int device) { return contexts.at(static_cast<std::size_t>(device)); }

/// What nearly every call of the runtime does first.
CUctx_st& start_current_device() {
    if (own_contexts.empty()) {
        own_contexts.push_back(contexts.data());
    }
    CUctx_st& context = *own_contexts.back();
    context.id = context.id != 0 ? context.id : ++contexts_started;
    state.reached.insert(current_device());
    return context;
}

/// Of an event or a stream.
template <class Handle>
Handle& checked(Handle* handle) {
    start_current_device();
    if (handle->context_id == 0 || handle->context_id != context_of(handle->device).id) {
        state.violations.emplace_back("the use of a dead handle");
    }
    state.reached.insert(handle->device);
    return *handle;
}

bool is_legacy(cudaStream_t stream) { return stream == nullptr || stream == cudaStreamLegacy; }

CUstream_st& use(cudaStream_t stream) {
    if (!is_legacy(stream) && stream != cudaStreamPerThread) {
        return checked(stream);
    }
    const unsigned long long id = start_current_device().id;
    const auto thread = is_legacy(stream) ? std::thread::id{} : std::this_thread::get_id();
    return default_streams.try_emplace({id, thread}, CUstream_st{current_device(), id})
        .first->second;
}

bool blocks_legacy(const CUstream_st* stream) {
    return stream->is_blocking && stream->device == current_device();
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
        other->capture->is_invalidated |= is_legacy(handle) && blocks_legacy(other);
    }
    CUstream_st& stream = use(handle);
    if (stream.capture != nullptr) {
        ++stream.capture->nodes;
        return std::nullopt;
    }
    CUctx_st& context = context_of(stream.device);
    const std::int64_t others_ns = is_legacy(handle)    ? context.blocking_until_ns
                                   : stream.is_blocking ? context.legacy_until_ns
                                                        : 0;
    const std::int64_t end_ns =
        std::max({stream.busy_until_ns, others_ns, state.now_ns + launch_latency_ns}) + length_ns;
    if (is_legacy(handle)) {
        context.legacy_until_ns = end_ns;
        ++state.barriers;
    } else if (stream.is_blocking) {
        context.blocking_until_ns = std::max(context.blocking_until_ns, end_ns);
    }
    return stream.busy_until_ns = end_ns;
}

cudaError_t status_of(cudaEvent_t event) {
    checked(event);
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

CUresult get_current_context(CUcontext* context) {
    const Call call;
    *context = own_contexts.empty() ? nullptr : own_contexts.back();
    return CUDA_SUCCESS;
}

CUresult get_context_id(CUcontext context, unsigned long long* id) {
    const Call call;
    *id = context->id;
    return context->id != 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult push_context(CUcontext context) {
    const Call call;
    own_contexts.push_back(context);
    return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext* context) {
    const Call call;
    *context = own_contexts.back();
    own_contexts.pop_back();
    return CUDA_SUCCESS;
}

}  // namespace

tare::test::FakeGpus& tare::test::gpus() { return state; }

void tare::test::reset_gpus() {
    state = {.now_ns = static_cast<std::int64_t>(detail::read_posix_clock(CLOCK_MONOTONIC)),
             .live_events = state.live_events};
    contexts = {};
    default_streams.clear();
    pools = {};
    own_contexts.clear();
}

std::int64_t tare::test::fake_now() noexcept {
    const Lock lock{mutex};
    return state.now_ns;
}

cudaError_t tare::scenarios::launch_spin(cudaStream_t stream, std::uint64_t nanoseconds) {
    const Call call;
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
    const Call call;
    *device = current_device();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    const Call call;
    own_contexts.resize(std::max<std::size_t>(1, own_contexts.size()));
    own_contexts.back() = &context_of(device);
    start_current_device();
    return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
    const Call call;
    const unsigned long long id = std::exchange(start_current_device().id, 0);
    state.live_events -= static_cast<int>(std::ranges::count(events, id, &CUevent_st::context_id));
    return cudaSuccess;
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned /*version*/,
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function,
#endif
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
    const Call call;
    start_current_device();
    const std::map<std::string_view, void*> functions{
        {"cuCtxGetCurrent", reinterpret_cast<void*>(&get_current_context)},
        {"cuCtxGetId", reinterpret_cast<void*>(&get_context_id)},
        {"cuCtxPushCurrent", reinterpret_cast<void*>(&push_context)},
        {"cuCtxPopCurrent", reinterpret_cast<void*>(&pop_context)}};
    *function = functions.at(name);
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    const Call call;
    start_current_device();
    std::swap(*mode, own_mode);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    const Call call;
    *stream = &streams.emplace_back(
        CUstream_st{current_device(), start_current_device().id, flags != cudaStreamNonBlocking});
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    const Call call;
    checked(stream).context_id = 0;
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    {
        const Call call;
        enqueue(stream, 0);
    }
    const std::jthread drivers_own{[=] {
        is_in_host_function = true;
        function(data);
    }};
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    const Call call;
    return wait_until(use(stream).busy_until_ns);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    const Call call;
    if (is_legacy(stream) && std::ranges::any_of(capturing, blocks_legacy)) {
        return cudaErrorStreamCaptureImplicit;
    }
    *status = use(stream).capture != nullptr ? cudaStreamCaptureStatusActive
                                             : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
    const Call call;
    if (is_legacy(stream)) {
        return cudaErrorStreamCaptureUnsupported;
    }
    use(stream).capture = new CUgraph_st;
    capturing.insert(&use(stream));
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    const Call call;
    capturing.erase(&use(stream));
    *graph = std::exchange(use(stream).capture, nullptr);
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
    const Call call;
    if (!state.can_create_events) {
        return cudaErrorMemoryAllocation;
    }
    state.most_live_events = std::max(state.most_live_events, ++state.live_events);
    *event = &events.emplace_back(CUevent_st{current_device(), start_current_device().id});
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    const Call call;
    --state.live_events;
    checked(event).context_id = 0;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    const Call call;
    if (use(stream).device != checked(event).device) {
        return cudaErrorInvalidResourceHandle;
    }
    event->at_ns = enqueue(stream, 0);
    event->is_captured = !event->at_ns;
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    const Call call;
    return status_of(event);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    const Call call;
    return wait_until(checked(event).at_ns.value_or(0));
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    const Call call;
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
    const Call call;
    start_current_device();
    state.reached.insert(device);
    *pool = &pools.at(static_cast<std::size_t>(device));
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    const Call call;
    *static_cast<std::uint64_t*>(value) =
        attribute == cudaMemPoolAttrReservedMemHigh ? pool->high : 0;
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    const Call call;
    if (attribute != cudaMemPoolAttrReservedMemHigh || *static_cast<std::uint64_t*>(value) != 0) {
        return cudaErrorInvalidValue;
    }
    pool->high = pool->reserved;
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
    const Call call;
    CUmemPoolHandle_st& pool = pools.at(static_cast<std::size_t>(use(stream).device));
    pool.high = std::max(pool.high, pool.reserved += bytes);
    *memory = new std::size_t{bytes};
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
    const Call call;
    pools.at(static_cast<std::size_t>(use(stream).device)).reserved -=
        *static_cast<std::size_t*>(memory);
    delete static_cast<std::size_t*>(memory);
    return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
