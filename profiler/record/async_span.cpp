#include <tare/async_span.hpp>
#include <tare/detail/shipped.hpp>

#include "profiler/record/back_end.hpp"
#include "profiler/record/events.hpp"

namespace tare {

using detail::AsyncPayload;
using detail::Kind;
using detail::Shipped;

AsyncSpan::AsyncSpan(std::string_view name) noexcept : epoch_{Shipped::live()} {
    static constinit std::atomic<std::uint64_t> begun{0};
    if (epoch_ != detail::off) {
        id_ = ++begun;
        Shipped::emit<Kind::async_begin, AsyncPayload<true>>(epoch_, {id_, name});
        if (detail::shipped_cursor.epoch == epoch_ && detail::shipped_cursor.forwarder != nullptr) {
            forwarder_ = detail::shipped_cursor.forwarder;
            id_ = forwarder_->start_span(name);
        }
    }
}

void AsyncSpan::end() noexcept {
    const detail::Epoch began = std::exchange(epoch_, detail::off);
    if (began != detail::off && forwarder_ != nullptr) {
        forwarder_->end_span(id_);
    } else if (began != detail::off && began == Shipped::live()) {
        Shipped::emit<Kind::async_end, AsyncPayload<false>>(began, {id_, {}});
    }
}

}  // namespace tare
