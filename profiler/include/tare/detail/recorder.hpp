#pragma once

#include <tare/detail/cursor.hpp>
#include <tare/detail/label.hpp>

namespace tare::detail {

/// Each configuration records apart from the others, since each encodes in its own way.
template <class Clock, class Names>
struct RecorderState {
    static Channel& channel() noexcept {
        static constinit Channel shared;
        return shared;
    }
    static Cursor& cursor() noexcept {
        static constinit thread_local Cursor own;
        return own;
    }
};

/// The hot path, over the strategies that run for each event.
template <class ClockStrategy, class NamesStrategy>
struct Recorder {
    using Clock = ClockStrategy;
    using Names = NamesStrategy;
    using State = RecorderState<Clock, Names>;

    /// Acquire: whoever sees a new epoch also sees that the last stop zeroed its limit.
    [[gnu::always_inline]] static Epoch live() noexcept {
        return State::channel().epoch.load(std::memory_order_acquire);
    }

    [[gnu::always_inline]] static void push(const Label& label) noexcept {
        if (const Epoch epoch = live(); epoch != off) {
            emit<Kind::begin, Names>(epoch, Names::key(label));
        }
    }

    [[gnu::always_inline]] static void pop() noexcept {
        if (const Epoch epoch = live(); epoch != off) {
            emit<Kind::end, NoPayload>(epoch, {});
        } else {
            end_after_stop();
        }
    }

    /// Ends a range only if the recording that it began in is still running.
    [[gnu::always_inline]] static void pop_in(Epoch began) noexcept {
        if (began == off) {
            return;
        }
        if (began == live()) [[likely]] {
            emit<Kind::end, NoPayload>(began, {});
        } else if (State::cursor().epoch == began) {
            end_after_stop();
        }
    }

    template <Kind kind>
    [[gnu::always_inline]] static void link(Link link) noexcept {
        if (const Epoch epoch = live(); epoch != off && link.number >= 0) {
            emit<kind, LinkPayload>(epoch, link);
        }
    }

    template <Kind kind, class Payload>
    [[gnu::always_inline]] static void emit(Epoch epoch, typename Payload::Key key) noexcept {
        Cursor& cursor = State::cursor();
        Word* const at = cursor.next.load(std::memory_order_relaxed);
        const std::size_t bytes = (1 + Payload::words(key)) * sizeof(Word);
        if (reinterpret_cast<std::uintptr_t>(at) + bytes <=
            cursor.limit.load(std::memory_order_relaxed)) [[likely]] {
            const Ticks now = is_timed(kind) ? Clock::now() : cursor.last;
            // A clock that steps back wraps to a huge delta, and takes the cold path too.
            if (const Ticks delta = now - cursor.last; delta <= max_value) [[likely]] {
                cursor.last = now;
                *at = make_header(kind, static_cast<Word>(delta));
                publish<Payload>(cursor, at + 1, key);
                return;
            }
        }
        emit_cold<kind, Payload>(epoch, key);
    }

private:
    [[gnu::always_inline]] static void end_after_stop() noexcept {
        if (State::cursor().forwarded != 0) [[unlikely]] {
            close_forwarded(State::cursor());
        }
    }

    template <class Payload>
    static Told told_of(typename Payload::Key key) noexcept {
        if constexpr (requires { Payload::told(key); }) {
            return Payload::told(key);
        } else if constexpr (std::is_same_v<decltype(key), NameId>) {
            return {interned_text(key)};
        } else if constexpr (std::is_same_v<decltype(key), std::string_view>) {
            return {key};
        } else {
            return {};
        }
    }

    template <class Payload>
    [[gnu::always_inline]] static void publish(Cursor& cursor, Word* at,
                                               typename Payload::Key key) noexcept {
        if constexpr (requires { typename Payload::SideStore; }) {
            Payload::encode(at, key, *static_cast<typename Payload::SideStore*>(cursor.side_store));
        } else {
            Payload::encode(at, key);
        }
        cursor.next.store(at + Payload::words(key), std::memory_order_release);
    }

    template <Kind kind, class Payload>
    [[gnu::noinline, gnu::cold]] static void emit_cold(Epoch epoch,
                                                       typename Payload::Key key) noexcept {
        Cursor& cursor = State::cursor();
        Word* const at = reserve(State::channel(), cursor, epoch, kind, Payload::words(key));
        if (at != nullptr) {
            publish<Payload>(cursor, at, key);
        }
        if (cursor.has_back_end) {
            tell_back_end(cursor, epoch, kind, told_of<Payload>(key), at != nullptr);
        }
    }
};

template <class Recorder>
class BasicChain {
public:
    BasicChain() = default;
    BasicChain(const BasicChain&) = delete;
    BasicChain& operator=(const BasicChain&) = delete;
    [[gnu::always_inline]] ~BasicChain() { Recorder::pop_in(began_); }

    [[gnu::always_inline]] void next(const Label& label) noexcept {
        using Names = typename Recorder::Names;
        const Epoch epoch = Recorder::live();
        if (epoch == off) {
            return;
        }
        if (epoch == began_) [[likely]] {
            Recorder::template emit<Kind::next, Names>(epoch, Names::key(label));
        } else {
            began_ = epoch;
            Recorder::template emit<Kind::begin, Names>(epoch, Names::key(label));
        }
    }

private:
    Epoch began_ = off;
};

}  // namespace tare::detail
