#include "profiler/cuda/cuda_mode.hpp"

#include <algorithm>
#include <future>
#include <unordered_map>
#include <utility>

#include <tare/detail/posix_clock.hpp>

#include "profiler/cuda/runtime.hpp"
#include "profiler/record/back_end.hpp"
#include "profiler/record/thread_identity.hpp"

namespace tare {
namespace detail {
namespace {

struct CallersStream {
    cudaStream_t stream = nullptr;
    int device = -1;  ///< Negative for whichever is current.
};
constinit thread_local CallersStream callers;
/// Whether a thread's ranges are timed. By default they are once it has used CUDA: on any other
/// thread they would only hold up the blocking streams, and break their captures.
enum class Timing : std::uint8_t { with_a_context, on, off };
constinit thread_local Timing timing = Timing::with_a_context;

/// To name a stream or to make a mode is to ask for timing, unless the thread has turned it off.
void ask_for_timing() noexcept { timing = timing == Timing::off ? Timing::off : Timing::on; }

/// The timer allocates, and the host's allocator may hold ranges. Those are left untimed.
class Entry {
public:
    Entry() noexcept : is_outermost_{!std::exchange(is_inside, true)} {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { is_inside = !is_outermost_; }

    explicit operator bool() const noexcept { return is_outermost_; }

private:
    static inline constinit thread_local bool is_inside = false;
    bool is_outermost_;
};

class CudaTimer final : public DeviceTimer {
public:
    CudaTimer(const std::vector<int>& devices, std::size_t memory_limit, HostClock now) {
        // A range takes at least 28 bytes of events, so only a flight recorder outruns this.
        const std::size_t most_intervals = memory_limit / 28;
        // On another thread: to make the caller's device current again would start that one too.
        std::async(std::launch::async, [&] {
            for (const int device : devices) {
                devices_.push_back(std::make_unique<TimedDevice>(device, most_intervals, now));
            }
        }).get();
    }

    std::optional<DeviceSlot> begin(bool recorded) noexcept override {
        const Entry entry;
        Thread* const thread = entry ? own_thread() : nullptr;
        if (thread == nullptr) {
            return std::nullopt;
        }
        ++thread->depth;
        int device = callers.device;
        if (!recorded || !is_timed_here() ||
            (device < 0 && cudaGetDevice(&device) != cudaSuccess)) {
            return std::nullopt;
        }
        const auto found = std::ranges::find(devices_, device, &TimedDevice::device);
        if (found == devices_.end()) {
            return std::nullopt;
        }
        try {
            const Open& open = thread->open.emplace_back(
                Open{thread->depth, found->get(), (*found)->begin(callers.stream)});
            return DeviceSlot{static_cast<std::uint32_t>(found - devices_.begin()),
                              open.range.index};
        } catch (const std::bad_alloc&) {
            return std::nullopt;
        }
    }

    void note_kernel() noexcept override {
        const Entry entry;
        if (Thread* const thread = entry ? own_thread() : nullptr;
            thread != nullptr && thread->is_in_timed()) {
            thread->open.back().range.wants_peak = true;
        }
    }

    void end() noexcept override {
        const Entry entry;
        Thread* const thread = entry ? own_thread() : nullptr;
        if (thread == nullptr || thread->depth == 0) {
            return;
        }
        if (thread->is_in_timed()) {
            try {
                thread->open.back().device->end(std::move(thread->open.back().range));
            } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it stays unresolved.
            }
            thread->open.pop_back();
        }
        --thread->depth;
    }

    std::shared_ptr<const Layer> results(bool wait) override {
        const Entry entry;
        const auto layer = std::make_shared<DeviceLayer>();
        std::ranges::transform(devices_, std::back_inserter(layer->devices),
                               [wait](const auto& device) { return device->intervals(wait); });
        return layer;
    }

private:
    struct Open {
        std::size_t depth;
        TimedDevice* device;
        TimedDevice::Range range;
    };
    struct Thread {
        std::size_t depth = 0;
        std::vector<Open> open;  ///< Those of its ranges that are timed.

        [[nodiscard]] bool is_in_timed() const noexcept {
            return !open.empty() && open.back().depth == depth;
        }
    };

    [[nodiscard]] bool is_timed_here() const noexcept {
        return timing == Timing::with_a_context ? devices_.front()->context().thread_has_any()
                                                : timing == Timing::on;
    }

    Thread* own_thread() noexcept {
        try {
            const std::lock_guard lock{mutex_};
            return &threads_[this_thread_number()];
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    }

    std::vector<std::unique_ptr<TimedDevice>> devices_;
    std::mutex mutex_;
    std::unordered_map<std::uint32_t, Thread> threads_;
};

struct CudaMode final : BackEnd {
    std::vector<int> devices;
    HostClock now = nullptr;

    void prepare(Setup& setup) const override {
        setup.device_timer = std::make_shared<CudaTimer>(devices, setup.memory_limit, now);
    }
};

int current_device() {
    if (const std::string why = cuda_unavailable(); !why.empty()) {
        throw std::runtime_error{
            std::string{"tare: CUDA mode needs a GPU, but "}.append(why).append(
                ". Record without it to time the CPU alone.")};
    }
    int device = 0;
    check_cuda(cudaGetDevice(&device), "the current CUDA device is not known");
    return device;
}

}  // namespace

Mode cuda_mode_with(std::vector<int> devices, HostClock now) {
    if (const int current = current_device(); devices.empty()) {
        devices.push_back(current);
    }
    std::ranges::sort(devices);
    devices.erase(std::unique(devices.begin(), devices.end()), devices.end());
    int count = 0;
    cudaGetDeviceCount(&count);
    if (const int missing = devices.front() < 0 ? devices.front() : devices.back();
        missing < 0 || missing >= count) {
        throw std::runtime_error{std::string{"tare: there is no CUDA device "}
                                     .append(std::to_string(missing))
                                     .append(". They are numbered from 0 to ")
                                     .append(std::to_string(count - 1))
                                     .append(".")};
    }
    ask_for_timing();
    auto mode = std::make_shared<CudaMode>();
    mode->devices = std::move(devices);
    mode->now = now;
    return mode;
}

}  // namespace detail

Mode cuda_mode(std::vector<int> devices) {
    return detail::cuda_mode_with(std::move(devices), []() noexcept {
        return static_cast<std::int64_t>(detail::read_posix_clock(CLOCK_MONOTONIC));
    });
}

void set_cuda_stream(CUstream_st* stream) noexcept {
    detail::ask_for_timing();
    detail::callers = {stream == cudaStreamLegacy ? nullptr : stream};
    if (detail::callers.stream != nullptr && stream != cudaStreamPerThread) {
        cudaGetDevice(&detail::callers.device);
    }
}

void set_cuda_timing(bool is_on) noexcept {
    detail::timing = is_on ? detail::Timing::on : detail::Timing::off;
}

void reset_cuda_peak_memory() {
    const detail::BesideCaptures beside_captures;
    const char* const what = "the peak of pool memory cannot be reset";
    cudaMemPool_t pool = nullptr;
    std::uint64_t zero = 0;
    detail::check_cuda(cudaDeviceGetDefaultMemPool(&pool, detail::current_device()), what);
    detail::check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &zero), what);
}

}  // namespace tare
