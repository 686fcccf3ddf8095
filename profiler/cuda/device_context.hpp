#pragma once

#include <cuda.h>

#include <atomic>
#include <string>

namespace tare::detail {

/// One device's primary context. It goes through the driver, since the runtime can neither tell of
/// a reset nor give a thread its device back without starting that device.
class DeviceContext {
public:
    /// Starts the device, and leaves it current on this thread. Throws std::runtime_error with
    /// `what`.
    DeviceContext(int device, const std::string& what);

    /// Makes the device current, and in the end gives the thread back what it had. It is false
    /// if the device has been reset, which has destroyed every event and stream on it.
    class Scope {
    public:
        explicit Scope(DeviceContext& context) noexcept;
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

        explicit operator bool() const noexcept { return is_usable_; }

    private:
        DeviceContext& context_;
        bool is_usable_ = false;
        bool has_pushed_ = false;
    };

    /// Whether the calling thread has a current context, of any device. Asking starts none.
    [[nodiscard]] bool thread_has_any() const noexcept {
        CUcontext current = nullptr;
        return get_current_(&current) == CUDA_SUCCESS && current != nullptr;
    }

private:
    bool has_been_reset() noexcept;

    decltype(&cuCtxGetCurrent) get_current_ = nullptr;
    decltype(&cuCtxGetId) get_id_ = nullptr;
    decltype(&cuCtxPushCurrent) push_ = nullptr;
    decltype(&cuCtxPopCurrent) pop_ = nullptr;

    int device_;
    CUcontext handle_ = nullptr;
    /// The handle outlasts a reset, and its id does not.
    unsigned long long id_ = 0;
    std::atomic<bool> has_been_reset_{false};
};

}  // namespace tare::detail
