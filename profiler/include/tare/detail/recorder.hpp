#pragma once

#include <tare/detail/inlined_path.hpp>
#include <tare/detail/own_pages.hpp>

namespace tare::detail {

/// Each configuration records apart from the others, since each encodes in its own way.
template <class Clock, class Names>
struct RecorderState {
    /// Scopes, chains and checkpoints need it.
    static constexpr bool follows_nesting = true;
    /// A stall sends the next event down the cold path, which may read the thread's usage.
    static constexpr bool notices_stalls = true;

    static Channel& channel() noexcept {
        static constinit OnOwnPages<Channel> shared;
        return shared.value;
    }
    static Cursor& cursor() noexcept {
        static constinit thread_local Cursor own;
        return own;
    }
};

/// The ways to record, over the strategies that run for each event. Each tries the hot path, and
/// then the cold one.
template <class ClockStrategy, class NamesStrategy>
struct Recorder {
    using Clock = ClockStrategy;
    using Names = NamesStrategy;
    using State = RecorderState<Clock, Names>;

    /// Acquire: whoever sees a new epoch also sees that the last stop zeroed its limit.
    [[gnu::always_inline]] static Epoch live() noexcept {
        return State::channel().epoch.load_acquire();
    }

    /// The same test, in one instruction less.
    [[gnu::always_inline]] static bool is_live() noexcept {
        return !State::channel().epoch.is_zero();
    }

    [[gnu::always_inline]] static void push(const Label& label) noexcept {
        if (is_live()) {
            emit_in_any<Kind::begin, Names>(Names::key(label));
        }
    }

    [[gnu::always_inline]] static void pop() noexcept {
        if (is_live()) {
            emit_in_any<Kind::end, NoPayload>({});
        } else {
            end_after_stop();
        }
    }

    /// Ends a range only if the recording that it began in is still running. The cursor must have a
    /// writer.
    [[gnu::always_inline]] static void pop_in(Epoch began) noexcept {
        // A stop shuts the hot path, so the cursor's own epoch is enough for that.
        if (began != State::cursor().writer->epoch ||
            !Hot::template try_emit<Kind::end, NoPayload>(time_limit(), State::cursor(), {}))
            [[unlikely]] {
            pop_cold(began);
        }
    }

    /// Begins a range, for a caller that has just seen a recording running. end_scope() takes the
    /// result.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static Nesting begin_scope(typename Payload::Key key) noexcept {
        Nesting began = no_scope;
        if (!Hot::template try_emit<kind, Payload>(time_limit(), State::cursor(), key, &began))
            [[unlikely]] {
            return begin_scope_cold<kind, Payload>(key);
        }
        return of_joined_thread(began);
    }

    /// The same, for a Site and its Literal. One test tells whether the site is resolved and which
    /// clock is read, so the fence need not wait for thread-local storage, which is two loads away
    /// in position-independent code.
    template <class Payload>
    [[gnu::always_inline]] static Nesting begin_scope_at(auto& site, auto literal) noexcept {
        Beginning known = site.known();
        Cursor& cursor = State::cursor();
        if (State::channel().own_clock_mask.overlaps(known.words)) [[likely]] {
            Nesting began = no_scope;
            if (Hot::template try_between_fences<Kind::begin, Payload>(
                    time_limit(), cursor, known, [] { return true; }, &began)) [[likely]] {
                return of_joined_thread(began);
            }
        } else if (known.words == 0) [[unlikely]] {
            known = site.resolve(literal.text, literal.file, literal.line);
        } else if (Hot::template try_other_paths<Kind::begin, Payload>(
                       time_limit(), cursor, cursor.next.load_relaxed(), known)) [[likely]] {
            return of_joined_thread(nesting());
        }
        return begin_scope_cold<Kind::begin, Payload>(known);
    }

    [[gnu::always_inline]] static void end_scope(Nesting began) noexcept {
        if (began == no_scope) {
            return;
        }
        if (!Hot::try_end_scope(State::channel(), State::cursor(), began)) [[unlikely]] {
            end_scope_cold(began);
        }
    }

    /// Begins a chain's next range. A chain is the recording that it began in, and its scope.
    /// `name` is a Label, or its key.
    [[gnu::always_inline]] static void continue_chain(Epoch& own, Nesting& began,
                                                      const auto& name) noexcept {
        const Epoch epoch = live();
        if (epoch == off) {
            return;
        }
        if (epoch == own) [[likely]] {
            emit<Kind::next, Names>(epoch, key_of(name));
        } else {
            own = epoch;
            began = begin_scope<Kind::begin, Names>(key_of(name));
        }
    }

    [[gnu::always_inline]] static Nesting nesting() noexcept {
        return State::cursor().nesting.load_relaxed();
    }

    template <Kind kind>
    [[gnu::always_inline]] static void link(Link link) noexcept {
        if (const Epoch epoch = live(); epoch != off && link.number >= 0) {
            emit<kind, LinkPayload>(epoch, link);
        }
    }

    /// A caller that has a copy of the channel's time limit at hand can spare the load of its
    /// address.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static void emit(Epoch epoch, typename Payload::Key key,
                                            const TimeLimit* limit = time_limit()) noexcept {
        if (!Hot::template try_emit<kind, Payload>(limit, State::cursor(), key)) [[unlikely]] {
            emit_cold<kind, Payload>(epoch, key);
        }
    }

    /// Only the hot path, for a caller that keeps all else out of line. Returns false if it failed.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_emit(typename Payload::Key key) noexcept {
        return Hot::template try_emit<kind, Payload>(time_limit(), State::cursor(), key);
    }

    /// For a caller that has just seen a recording running, and does not mind which.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static void emit_in_any(typename Payload::Key key) noexcept {
        if (!Hot::template try_emit<kind, Payload>(time_limit(), State::cursor(), key))
            [[unlikely]] {
            emit_cold_in_any<kind, Payload>(key);
        }
    }

    /// Records an event with a cursor other than the thread's own, as a calibration does.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static void emit_with(Channel& channel, Cursor& cursor,
                                                 typename Payload::Key key) noexcept {
        if (!channel.epoch.is_zero() && !Hot::template try_emit<kind, Payload>(
                                            &channel.end_of_values, cursor, key)) [[unlikely]] {
            emit_cold_with<kind, Payload>(channel, cursor, key);
        }
    }

private:
    using Hot =
        InlinedPath<Clock, std::is_same_v<typename Names::Key, NameId>, State::follows_nesting>;

    [[gnu::always_inline]] static const TimeLimit* time_limit() noexcept {
        return State::notices_stalls ? &State::channel().end_of_values : nullptr;
    }

    [[gnu::always_inline]] static auto key_of(const Label& label) noexcept {
        return Names::key(label);
    }
    [[gnu::always_inline]] static NameId key_of(NameId name) noexcept { return name; }

    [[gnu::always_inline]] static Nesting of_joined_thread(Nesting nesting) noexcept {
        if (nesting == no_scope) {
            __builtin_unreachable();  // The hot paths are open only to a thread that has joined.
        }
        return nesting;
    }

    template <Kind kind, class Payload>
    [[gnu::always_inline]] static Nesting begin_scope_cold(typename Payload::Key key) noexcept {
        return emit_cold_in_any<kind, Payload>(key) ? nesting() : no_scope;
    }

    [[gnu::noinline, gnu::cold]] static void pop_cold(Epoch began) noexcept {
        if (began == live()) {
            emit_cold<Kind::end, NoPayload>(began, {});
        }
    }

    [[gnu::noinline, gnu::cold]] static void end_scope_cold(Nesting began) noexcept {
        if (const Epoch epoch = live();
            admit_end_of_scope(State::channel(), State::cursor(), epoch, began)) {
            emit_cold<Kind::end, NoPayload>(epoch, {});
        }
    }

    [[gnu::always_inline]] static void end_after_stop() noexcept {
        if (State::cursor().next.template has_tag<forwarding_tag>()) [[unlikely]] {
            close_forwarded(State::cursor());
        }
    }

    template <class Payload>
    static BackEndEvent back_end_event(typename Payload::Key key) noexcept {
        if constexpr (requires { Payload::back_end_event(key); }) {
            return Payload::back_end_event(key);
        } else if constexpr (is_name_id<decltype(key)>) {
            return {.name = interned_text(key), .name_id = key};
        } else if constexpr (std::is_same_v<decltype(key), std::string_view>) {
            return {key};
        } else {
            return {};
        }
    }

    template <Kind kind, class Payload>
    [[gnu::always_inline]] static void write_cold(Channel& channel, Cursor& cursor, Epoch epoch,
                                                  typename Payload::Key key) noexcept {
        Word* const at = reserve(channel, cursor, epoch, kind, Payload::words(key));
        if (at != nullptr) {
            Hot::template encode<Payload>(cursor, at, key);
            cursor.next.store_release(at + Payload::words(key));
        }
        Hot::template follow_nesting<kind>(cursor);
        if (cursor.writer != nullptr && cursor.writer->has_back_end) {
            tell_back_end(cursor, epoch, kind, back_end_event<Payload>(key), at != nullptr);
        }
    }

    template <Kind kind, class Payload>
    [[gnu::noinline, gnu::cold]] static void emit_cold(Epoch epoch,
                                                       typename Payload::Key key) noexcept {
        write_cold<kind, Payload>(State::channel(), State::cursor(), epoch, key);
    }

    template <Kind kind, class Payload>
    [[gnu::noinline, gnu::cold]] static void emit_cold_with(Channel& channel, Cursor& cursor,
                                                            typename Payload::Key key) noexcept {
        write_cold<kind, Payload>(channel, cursor, cursor.epoch(), key);
    }

    /// Returns false if no recording runs any more.
    template <Kind kind, class Payload>
    [[gnu::noinline, gnu::cold]] static bool emit_cold_in_any(typename Payload::Key key) noexcept {
        const Epoch epoch = live();
        if (epoch != off) {
            emit_cold<kind, Payload>(epoch, key);
        }
        return epoch != off;
    }
};

template <class Recorder>
class BasicChain {
public:
    BasicChain() = default;
    BasicChain(const BasicChain&) = delete;
    BasicChain& operator=(const BasicChain&) = delete;
    [[gnu::always_inline]] ~BasicChain() { Recorder::end_scope(began_); }

    [[gnu::always_inline]] void next(const Label& label) noexcept {
        Recorder::continue_chain(epoch_, began_, label);
    }

private:
    Epoch epoch_ = off;
    Nesting began_ = no_scope;
};

}  // namespace tare::detail
