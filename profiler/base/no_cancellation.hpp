#pragma once

#include <pthread.h>

namespace tare::detail {

/// A range is no cancellation point, although tare may wait inside one. A thread that was cancelled
/// there would end the process, since the unwinding would meet `noexcept`.
class NoCancellation {
public:
    NoCancellation() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &usual_); }
    NoCancellation(const NoCancellation&) = delete;
    NoCancellation& operator=(const NoCancellation&) = delete;
    ~NoCancellation() { pthread_setcancelstate(usual_, nullptr); }

private:
    int usual_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace tare::detail
