#include <bit>
#include <stdexcept>
#include <utility>

#include <tare/kernels.hpp>

#include "profiler/decode/layer.hpp"
#include "profiler/kernels/kernel_tag.hpp"
#include "profiler/record/session.hpp"
#include "profiler/record/thread_state.hpp"

namespace tare {
namespace {

using detail::Epoch;
using detail::Kind;
using detail::Shipped;

using detail::KernelThread;

/// A kernel call is a range with this attached at its end.
struct CallPayload {
    /// Two whole words, so that it stays in registers.
    struct Key {
        std::uint64_t tag;              ///< 0 is none.
        std::uint64_t rank_and_device;  ///< A RankAndDevice.
    };
    static constexpr std::size_t words(Key /*key*/) noexcept { return detail::kernel_call_words; }
    static void encode(detail::Word* out, Key key) noexcept {
        out[-1] = detail::attachment_header(detail::Attachment::kernel_call, words(key));
        out[0] = static_cast<detail::NameId>(key.tag);
        detail::store_words(out + 1, key.rank_and_device);
    }
};

/// The same, for a tag that has no id.
struct CallPayloadWithText {
    struct Key {
        std::string_view tag;
        std::uint64_t rank_and_device;
    };
    static std::size_t words(Key key) noexcept {
        return detail::kernel_call_words + detail::InlineCopyNames::words(key.tag);
    }
    static void encode(detail::Word* out, Key key) noexcept {
        out[-1] = detail::attachment_header(detail::Attachment::kernel_call, words(key));
        out[0] = detail::tag_follows;
        detail::store_words(out + 1, key.rank_and_device);
        detail::InlineCopyNames::encode(out + detail::kernel_call_words, key.tag);
    }
};

void decode_call(detail::Span& range, const detail::Word* payload, int process_rank) {
    const auto [rank, device] = detail::load_words<detail::RankAndDevice>(payload + 1);
    std::string_view tag = "Untagged";
    if (payload[0] == detail::tag_follows) {
        tag = detail::InlineCopyNames::decode(payload + detail::kernel_call_words).text;
    } else if (payload[0] != 0) {
        tag = detail::interned_text(payload[0]);
    }
    range.edit_details().kernel = {std::string{tag}, rank >= 0 ? rank : process_rank, device};
}

[[gnu::constructor(101)]] void offer_decoder() noexcept {
    detail::decode_in_every_walk(detail::Attachment::kernel_call, decode_call);
}

/// This thread's calls, if it has entered the recording `running`. Each caller leaves the other
/// case to a tail call, so that its usual path need save no registers.
[[gnu::always_inline]] inline KernelThread* calls_in(Epoch running) noexcept {
    detail::ThreadState* const state = detail::existing_thread_state();
    return state != nullptr && state->kernels.epoch == running ? &state->kernels : nullptr;
}

/// Null if the thread can have no state.
KernelThread* enter(Epoch running) noexcept {
    detail::ThreadState* const state = detail::this_thread_state();
    if (state != nullptr && std::exchange(state->kernels.epoch, running) != running) {
        state->kernels.depth = 0;
        state->kernels.time_limit.store_relaxed(
            detail::shipped_channel.end_of_values.load_relaxed());
    }
    return state != nullptr ? &state->kernels : nullptr;
}

[[gnu::noinline, gnu::cold]] std::uint32_t enter_and_start(Epoch epoch,
                                                           const detail::Label* name) noexcept {
    if (enter(epoch) != nullptr) {
        return detail::start_kernel(epoch, name);
    }
    detail::count_lost_event(detail::shipped_channel, epoch, Kind::begin);
    return 0;
}

/// Null inside a kernel.
KernelThread* context_to_set() noexcept {
    KernelThread* const own = enter(Shipped::live());
    return own != nullptr && own->depth == 0 ? own : nullptr;
}

constinit detail::KernelTag current_tag;

[[gnu::cold]] detail::NameId unnamed() noexcept { return detail::intern("(unnamed)").id; }

[[gnu::noinline]] void end_outermost_slowly(Epoch epoch, std::uint64_t rank_and_device) noexcept {
    if (const detail::NameId tag = current_tag.id(); tag != detail::tag_follows) {
        Shipped::emit<Kind::attachment, CallPayload>(epoch, {tag, rank_and_device});
    } else {
        detail::KernelTag::Text text;
        Shipped::emit<Kind::attachment, CallPayloadWithText>(
            epoch, {current_tag.copy_to(text), rank_and_device});
    }
    Shipped::emit<Kind::end, detail::NoPayload>(epoch, {});
}

[[gnu::always_inline]] inline void end_outermost(Epoch epoch, const KernelThread& own) noexcept {
    const auto rank_and_device = std::bit_cast<std::uint64_t>(own.rank_and_device);
    if (const detail::NameId tag = current_tag.id();
        tag != detail::tag_follows &&
        Shipped::try_emit<Kind::attachment, CallPayload>({tag, rank_and_device})) {
        Shipped::emit<Kind::end, detail::NoPayload>(epoch, {}, &own.time_limit);
    } else {
        end_outermost_slowly(epoch, rank_and_device);
    }
}

}  // namespace

void set_kernel_context(const KernelContext& context) noexcept {
    if (KernelThread* const own = context_to_set()) {
        own->rank_and_device = {context.rank.value_or(-1), context.cuda_device.value_or(-1)};
    }
}

void set_kernel_context(const Name& name, const KernelContext& context) noexcept {
    if (KernelThread* const own = context_to_set()) {
        own->name = detail::label_of(name).id;
        set_kernel_context(context);
    }
}

void set_kernel_tag(std::string_view tag) noexcept { current_tag.set(tag); }

std::uint32_t detail::start_kernel(Epoch epoch, const Label* name) noexcept {
    KernelThread* const own = calls_in(epoch);
    if (own == nullptr) [[unlikely]] {
        return enter_and_start(epoch, name);
    }
    const std::uint32_t found = own->depth++;
    if (found == 0) {
        const NameId id = name != nullptr ? name->id : own->name;
        Shipped::emit<Kind::begin, InternedNames>(
            epoch, id != 0 || name != nullptr ? id : unnamed(), &own->time_limit);
    }
    return found;
}

void detail::end_kernel(Epoch epoch) noexcept {
    KernelThread* const own = calls_in(epoch);
    if (own == nullptr || own->depth == 0) {
        count_stray_end(shipped_channel, epoch);
    } else if (--own->depth == 0) {
        end_outermost(epoch, *own);
    }
}

void detail::end_kernels_down_to(Epoch began, std::uint32_t depth) noexcept {
    if (began != Shipped::live()) {
        if (shipped_cursor.epoch() == began) {
            close_forwarded(shipped_cursor);
        }
    } else if (KernelThread* const own = calls_in(began); own != nullptr && own->depth > depth) {
        own->depth = depth;
        if (depth == 0) {
            end_outermost(began, *own);
        }
    }
}

KernelProfiler::KernelProfiler(const Options& options)
    : options_{options}, recording_{std::in_place, options} {}

void KernelProfiler::reset() {
    recording_.reset();
    current_tag.clear();
    recording_.emplace(options_);
}

Trace KernelProfiler::trace() const {
    if (!recording_) {
        throw std::logic_error{
            "tare: this kernel profiler's last reset failed, so it has no recording."};
    }
    return recording_->snapshot();
}

}  // namespace tare
