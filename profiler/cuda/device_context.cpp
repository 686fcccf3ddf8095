#include "profiler/cuda/device_context.hpp"

#include "profiler/cuda/runtime.hpp"

namespace tare::detail {
namespace {

template <class Function>
void find_in_driver(Function*& function, const char* name, const std::string& what) {
    void* address = nullptr;
#if CUDART_VERSION >= 12050
    check_cuda(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault), what);
#else
    check_cuda(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault), what);
#endif
    check_cuda(address != nullptr ? cudaSuccess : cudaErrorInsufficientDriver, what);
    function = reinterpret_cast<Function*>(address);
}

}  // namespace

DeviceContext::DeviceContext(int device, const std::string& what) : device_{device} {
    // Before any other call, which would start device 0.
    check_cuda(cudaSetDevice(device), what);
    find_in_driver(get_current_, "cuCtxGetCurrent", what);
    find_in_driver(get_id_, "cuCtxGetId", what);
    find_in_driver(push_, "cuCtxPushCurrent", what);
    find_in_driver(pop_, "cuCtxPopCurrent", what);
    const bool is_known =
        get_current_(&handle_) == CUDA_SUCCESS && get_id_(handle_, &id_) == CUDA_SUCCESS;
    check_cuda(is_known ? cudaSuccess : cudaErrorDeviceUninitialized, what);
}

bool DeviceContext::has_been_reset() noexcept {
    if (unsigned long long id = 0;
        !has_been_reset_ && (get_id_(handle_, &id) != CUDA_SUCCESS || id != id_)) {
        has_been_reset_ = true;
    }
    return has_been_reset_;
}

DeviceContext::Scope::Scope(DeviceContext& context) noexcept : context_{context} {
    CUcontext current = nullptr;
    if (context.has_been_reset() || context.get_current_(&current) != CUDA_SUCCESS) {
        return;
    }
    // A context that the program has made for itself on this device stays current. Its work is not
    // on our streams, so a failure to time it is better than the time of nothing.
    int device = -1;
    const bool is_current =
        current == context.handle_ ||
        (current != nullptr && cudaGetDevice(&device) == cudaSuccess && device == context.device_);
    has_pushed_ = !is_current && context.push_(context.handle_) == CUDA_SUCCESS;
    is_usable_ = is_current || has_pushed_;
}

DeviceContext::Scope::~Scope() {
    if (CUcontext popped = nullptr; has_pushed_) {
        context_.pop_(&popped);
    }
}

}  // namespace tare::detail
