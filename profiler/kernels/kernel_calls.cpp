#include <atomic>
#include <stdexcept>

#include <tare/kernels.hpp>

#include "profiler/kernels/kernel_note.hpp"
#include "profiler/record/session.hpp"

namespace tare {
namespace {

using detail::Epoch;
using detail::Kind;
using detail::Shipped;

struct KernelThread {
    /// The depth belongs to one recording, so that none inherits a call that was left open.
    Epoch epoch = detail::off;
    std::uint32_t depth = 0;
    detail::NameId name = 0;
    int rank = -1;
    int device = -1;

    void enter(Epoch running) noexcept {
        if (epoch != running) [[unlikely]] {
            epoch = running;
            depth = 0;
        }
    }
    [[nodiscard]] bool is_inside_kernel() const noexcept {
        return depth > 0 && epoch == Shipped::live();
    }
};

constinit thread_local KernelThread own;
/// Acquire and release, so that whoever decodes the id also sees its text.
constinit std::atomic<detail::NameId> current_tag{0};

[[gnu::cold]] detail::NameId unnamed() noexcept { return detail::intern("(unnamed)").id; }

[[gnu::always_inline]] inline void end_outermost(Epoch epoch) noexcept {
    Shipped::emit<Kind::note, detail::NotePayload>(
        epoch,
        detail::kernel_note(current_tag.load(std::memory_order_acquire), own.rank, own.device));
    Shipped::emit<Kind::end, detail::NoPayload>(epoch, {});
}

}  // namespace

void set_kernel_context(const KernelContext& context) noexcept {
    if (!own.is_inside_kernel()) {
        own.rank = context.rank.value_or(-1);
        own.device = context.cuda_device.value_or(-1);
    }
}

void set_kernel_context(const Name& name, const KernelContext& context) noexcept {
    if (!own.is_inside_kernel()) {
        own.name = detail::label_of(name).id;
        set_kernel_context(context);
    }
}

void set_kernel_tag(std::string_view tag) noexcept {
    current_tag.store(detail::intern(tag).id, std::memory_order_release);
}

std::uint32_t detail::start_kernel(Epoch epoch, const Label* name) noexcept {
    own.enter(epoch);
    const std::uint32_t found = own.depth++;
    if (found == 0) {
        const NameId id = name != nullptr ? name->id : own.name;
        Shipped::emit<Kind::begin, InternedNames>(epoch,
                                                  id != 0 || name != nullptr ? id : unnamed());
    }
    return found;
}

void detail::end_kernel(Epoch epoch) noexcept {
    own.enter(epoch);
    if (own.depth == 0) {
        count_stray_end(shipped_channel, epoch);
    } else if (--own.depth == 0) {
        end_outermost(epoch);
    }
}

void detail::end_kernels_down_to(Epoch began, std::uint32_t depth) noexcept {
    if (began != Shipped::live()) {
        Shipped::pop_in(began);  // For a range that was forwarded.
    } else if (own.depth > depth) {
        own.depth = depth;
        if (depth == 0) {
            end_outermost(began);
        }
    }
}

KernelProfiler::KernelProfiler(const Options& options)
    : options_{options}, recording_{std::in_place, options} {}

void KernelProfiler::reset() {
    recording_.reset();
    current_tag = 0;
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
