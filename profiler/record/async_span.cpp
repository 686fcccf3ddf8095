#include <atomic>
#include <utility>

#include <tare/async_span.hpp>
#include <tare/detail/shipped.hpp>

#include "profiler/record/back_end.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/writer.hpp"

namespace tare {

using detail::AsyncPayload;
using detail::Kind;
using detail::Shipped;

namespace {

/// An id, and that of an interned name.
struct InternedAsyncPayload {
    struct Key {
        std::uint64_t id;
        detail::NameId name;
    };
    static constexpr std::size_t words(Key /*key*/) noexcept { return detail::async_id_words + 1; }
    static void encode(detail::Word* out, Key key) noexcept {
        detail::store_words(out, key.id);
        out[detail::async_id_words] = key.name;
    }
};

}  // namespace

void AsyncSpan::begin(std::string_view name, detail::NameId name_id) noexcept {
    static constinit std::atomic<std::uint64_t> begun{0};
    epoch_ = Shipped::live();
    if (epoch_ == detail::off) {
        return;
    }
    id_ = ++begun;
    if (name_id != 0) {
        Shipped::emit<Kind::async_begin, InternedAsyncPayload>(epoch_, {id_, name_id});
    } else {
        Shipped::emit<Kind::async_begin_text, AsyncPayload<true>>(epoch_, {id_, name});
    }
    if (detail::shipped_cursor.epoch() == epoch_) {
        forwarder_ = detail::writer_of(detail::shipped_cursor).forwarder;
    }
    if (forwarder_ != nullptr) {
        id_ = forwarder_->start_span(name);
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
