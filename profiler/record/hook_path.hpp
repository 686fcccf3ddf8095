#pragma once

#include <array>

#include <tare/detail/shipped.hpp>

namespace tare::detail {

/// The hot path of a hook. Each function returns false if it has left the event to `Shipped`.
///
/// It has the default clock's fence before a read, but not the one after it. That one keeps a
/// program's next work from hiding a varying part of the read. Here the next work is always the
/// hook's own return, and the hook's calibration runs that too.
struct HookPath {
    [[gnu::always_inline]] static bool try_begin(Cursor& cursor, NameId name,
                                                 Nesting& began) noexcept {
        return try_emit<Kind::begin, InternedNames>(cursor, name, &began);
    }

    [[gnu::always_inline]] static bool try_end(Cursor& cursor) noexcept {
        return try_emit<Kind::end, NoPayload>(cursor, {}, nullptr);
    }

private:
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_emit(Cursor& cursor, typename Payload::Key key,
                                                Nesting* after) noexcept {
        if (cursor.limit.is_above(reinterpret_cast<std::intptr_t>(cursor.next.load_relaxed()))) {
            fence_instructions();
        }
        return InlinedPath<DefaultClock::Unfenced, true, true>::try_emit<kind, Payload>(
            &shipped_channel.end_of_values, cursor, key, after);
    }
};

/// Takes the place of the thread's recording while a hook is probed. The hook tries HookPath with
/// its cursor, and calls stamp_begin() or stamp_end() where it would turn to `Shipped`.
class ProbeRecording {
public:
    /// How many empty calls a probe makes, and their name.
    static constexpr int calls = 32;
    static constexpr NameId name = 0;

    ProbeRecording() noexcept;
    ProbeRecording(const ProbeRecording&) = delete;
    ProbeRecording& operator=(const ProbeRecording&) = delete;

    // Each of these prepares it for one probe.
    void write_events() noexcept;
    void count_calls() noexcept;
    void read_stamps(Ticks (*read_clock)() noexcept) noexcept;

    void stamp_begin() noexcept { inside_ -= read_clock_ != nullptr ? read_clock_() : 0; }
    void stamp_end() noexcept { inside_ += read_clock_ != nullptr ? read_clock_() : 0; }
    /// The sum of the ticks from each stamped beginning to its end.
    [[nodiscard]] Ticks inside() const noexcept { return inside_; }

    Cursor cursor;

private:
    Ticks (*read_clock_)() noexcept = nullptr;
    Ticks inside_ = 0;
    std::array<Word, 3 * (calls + 1)> words_{};
    CallTreeCursor tree_{};
    CallTreeNode root_;
    CallTreeNode node_;
    Atomic<std::uint64_t> copy_of_calls_;
};

}  // namespace tare::detail
