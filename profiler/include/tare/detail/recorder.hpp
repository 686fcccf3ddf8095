#pragma once

#include <tare/detail/cursor.hpp>
#include <tare/detail/label.hpp>
#include <tare/detail/places.hpp>

namespace tare::detail {

/// Both words of the event that begins a range with an interned name, but for its time. A call site
/// keeps it, which saves an instruction.
struct Beginning {
    std::uint64_t words;

    static constexpr Beginning of(NameId name) noexcept {
        return {std::uint64_t{name} << 32U | make_header(Kind::begin, 0)};
    }
    constexpr operator NameId() const noexcept { return static_cast<NameId>(words >> 32U); }
};

/// Each configuration records apart from the others, since each encodes in its own way.
template <class Clock, class Names>
struct RecorderState {
    /// Scopes, chains and checkpoints need it.
    static constexpr bool follows_nesting = true;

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
        if (began != State::cursor().writer->epoch || !try_emit<Kind::end, NoPayload>({}))
            [[unlikely]] {
            pop_cold(began);
        }
    }

    /// Begins a range, for a caller that has just seen a recording running. end_scope() takes the
    /// result.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static Nesting begin_scope(typename Payload::Key key) noexcept {
        if (!try_emit<kind, Payload>(key)) [[unlikely]] {
            return emit_cold_in_any<kind, Payload>(key) ? nesting() : no_scope;
        }
        const Nesting began = nesting();
        if (began == no_scope) {
            __builtin_unreachable();  // The hot path is open only to a thread that has joined.
        }
        return began;
    }

    [[gnu::always_inline]] static void end_scope(Nesting began) noexcept {
        if (began == no_scope) {
            return;
        }
        if (!State::cursor().nesting.equals(began) || !try_emit<Kind::end, NoPayload>({}))
            [[unlikely]] {
            end_scope_cold(began);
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

    template <Kind kind, class Payload>
    [[gnu::always_inline]] static void emit(Epoch epoch, typename Payload::Key key) noexcept {
        if (!try_emit<kind, Payload>(key)) [[unlikely]] {
            emit_cold<kind, Payload>(epoch, key);
        }
    }

    /// For a caller that has just seen a recording running, and does not mind which.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static void emit_in_any(typename Payload::Key key) noexcept {
        if (!try_emit<kind, Payload>(key)) [[unlikely]] {
            emit_cold_in_any<kind, Payload>(key);
        }
    }

private:
    template <class Key>
    static constexpr bool is_name_id =
        std::is_same_v<Key, NameId> || std::is_same_v<Key, Beginning>;
    template <class Payload>
    static constexpr bool is_small =
        std::is_same_v<Payload, NoPayload> || is_name_id<typename Payload::Key>;

    /// The hot path. Returns false if the event is left to the cold path.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_emit(typename Payload::Key key) noexcept {
        if (!try_write<kind, Payload>(key)) [[unlikely]] {
            return false;
        }
        follow_nesting<kind>();
        return true;
    }

    template <Kind kind>
    [[gnu::always_inline]] static void follow_nesting() noexcept {
        if constexpr (State::follows_nesting &&
                      (kind == Kind::begin || kind == Kind::begin_text || kind == Kind::end)) {
            State::cursor().nesting.add_as_only_writer(kind == Kind::end ? ~Nesting{0} : 1);
        }
    }

    template <Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_write(typename Payload::Key key) noexcept {
        Cursor& cursor = State::cursor();
        Word* const at = cursor.next.load_relaxed();
        const std::size_t words = Payload::words(key);
        // A small event need only begin below the limit, as a block has room to spare beyond it.
        const std::size_t tested_bytes = is_small<Payload> ? 0 : (1 + words) * sizeof(Word);
        if (!cursor.limit.is_above(reinterpret_cast<std::uintptr_t>(at) + tested_bytes))
            [[unlikely]] {
            return try_count<kind>(at, key);
        }
        // A clock that steps back before the base wraps to a huge value, and is left too.
        const Ticks value = is_timed(kind) ? Clock::now() - cursor.base : 0;
        if (value > max_value) [[unlikely]] {
            return false;
        }
        if constexpr (std::is_same_v<decltype(key), Beginning>) {
            store_words(at, key.words | value);
        } else {
            *at = make_header(kind, static_cast<Word>(value));
            // Keeps the stores apart: to join them in a vector register takes twice the
            // instructions.
            __atomic_signal_fence(__ATOMIC_RELEASE);
            encode<Payload>(cursor, at + 1, key);
        }
        cursor.next.add_as_only_writer(1 + words, sizeof(Word));
        return true;
    }

    /// The hot path of sampling mode. It lies behind the test for room, and so costs tracing
    /// nothing.
    template <Kind kind, class Key>
    [[gnu::always_inline]] static bool try_count(Word* at, Key key) noexcept {
        if constexpr (std::is_same_v<typename Names::Key, NameId>) {
            if ((reinterpret_cast<std::uintptr_t>(at) & sampling_tag) == 0) [[unlikely]] {
                return false;
            }
            auto& places =
                *reinterpret_cast<PlaceCursor*>(reinterpret_cast<std::byte*>(at) - sampling_tag);
            if constexpr (kind == Kind::end) {
                return places.leave();
            } else if constexpr (kind == Kind::begin && is_name_id<Key>) {
                return places.enter(key) || places.look_up(key, {});
            } else if constexpr (kind == Kind::begin_text) {
                return places.look_up(0, key);
            } else if constexpr (kind == Kind::next) {
                return places.go_on_to(key);
            }
            return kind != Kind::begin;  // Sampling keeps only ranges.
        }
        return false;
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
        if ((reinterpret_cast<std::uintptr_t>(State::cursor().next.load_relaxed()) &
             forwarding_tag) != 0) [[unlikely]] {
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

    template <class Payload>
    [[gnu::always_inline]] static void encode(Cursor& cursor, Word* at,
                                              typename Payload::Key key) noexcept {
        if constexpr (requires { typename Payload::SideStore; }) {
            Payload::encode(at, key,
                            *static_cast<typename Payload::SideStore*>(cursor.writer->side_store));
        } else {
            Payload::encode(at, key);
        }
    }

    template <Kind kind, class Payload>
    [[gnu::noinline, gnu::cold]] static void emit_cold(Epoch epoch,
                                                       typename Payload::Key key) noexcept {
        Cursor& cursor = State::cursor();
        Word* const at = reserve(State::channel(), cursor, epoch, kind, Payload::words(key));
        if (at != nullptr) {
            encode<Payload>(cursor, at, key);
            cursor.next.store_release(at + Payload::words(key));
        }
        follow_nesting<kind>();
        if (cursor.writer != nullptr && cursor.writer->has_back_end) {
            tell_back_end(cursor, epoch, kind, back_end_event<Payload>(key), at != nullptr);
        }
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
        using Names = typename Recorder::Names;
        const Epoch epoch = Recorder::live();
        if (epoch == off) {
            return;
        }
        if (epoch == epoch_) [[likely]] {
            Recorder::template emit<Kind::next, Names>(epoch, Names::key(label));
        } else {
            epoch_ = epoch;
            began_ = Recorder::template begin_scope<Kind::begin, Names>(Names::key(label));
        }
    }

private:
    Epoch epoch_ = off;
    Nesting began_ = no_scope;
};

}  // namespace tare::detail
