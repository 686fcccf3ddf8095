#pragma once

#include <tare/detail/call_tree_cursor.hpp>
#include <tare/detail/cursor.hpp>
#include <tare/detail/label.hpp>
#include <tare/detail/time_stamp_counter.hpp>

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

template <class Key>
inline constexpr bool is_name_id = std::is_same_v<Key, NameId> || std::is_same_v<Key, Beginning>;

/// The hot path: how one event is written, or counted. Each try_ function returns false if it has
/// left the event to the cold path.
///
/// With an ordered clock, all that comes before the first fence delays the read, since the fence
/// waits for it. All that lies between the fences runs beside the read, and is nearly free.
template <class Clock, bool may_be_sampled, bool follows_nesting>
struct InlinedPath {
    /// If `after` is given, it gets the nesting that the event leaves. With no `time_limit`, any
    /// time that fits the event will do.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_emit(const TimeLimit* time_limit, Cursor& cursor,
                                                typename Payload::Key key,
                                                Nesting* after = nullptr) noexcept {
        Word* const at = cursor.next.load_relaxed();
        if (cursor.limit.is_above(tested_address<Payload>(at, key))) [[likely]] {
            return try_write<Clock, kind, Payload>(time_limit, cursor, at, key, after);
        }
        if (!try_other_paths<kind, Payload>(time_limit, cursor, at, key)) [[unlikely]] {
            return false;
        }
        if (after != nullptr) {
            *after = cursor.nesting.load_relaxed();
        }
        return true;
    }

    [[gnu::always_inline]] static bool try_end_scope(const Channel& channel, Cursor& cursor,
                                                     Nesting began) noexcept {
        const auto is_innermost = [&cursor, began] { return cursor.nesting.equals(began); };
        if constexpr (requires { typename Clock::Unfenced; }) {
            if ((began & own_clock_tag) != 0) [[likely]] {
                return try_between_fences<Kind::end, NoPayload>(&channel.end_of_values, cursor, {},
                                                                is_innermost);
            }
            return is_innermost() &&
                   try_other_paths<Kind::end, NoPayload>(&channel.end_of_values, cursor,
                                                         cursor.next.load_relaxed(), {});
        } else {
            return is_innermost() &&
                   try_emit<Kind::end, NoPayload>(&channel.end_of_values, cursor, {});
        }
    }

    /// For a caller that expects the recording to read `Clock`. The test for room, and `is_wanted`,
    /// then run beside the read, and not before it.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_between_fences(const TimeLimit* time_limit,
                                                          Cursor& cursor, typename Payload::Key key,
                                                          auto is_wanted,
                                                          Nesting* after = nullptr) noexcept {
        fence_instructions();
        Word* const at = cursor.next.load_relaxed();
        if (!is_wanted() || !cursor.limit.is_above(tested_address<Payload>(at, key)) ||
            !try_write<typename Clock::Unfenced, kind, Payload>(time_limit, cursor, at, key, after))
            [[unlikely]] {
            return false;
        }
        fence_instructions();
        return true;
    }

    /// The hot paths of sampling and of the unordered clock, which cost the default nothing.
    template <Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_other_paths(const TimeLimit* time_limit, Cursor& cursor,
                                                       Word* at,
                                                       typename Payload::Key key) noexcept {
        if (may_be_sampled && (reinterpret_cast<std::uintptr_t>(at) & sampling_tag) != 0)
            [[likely]] {
            if (!try_count<kind>(at, key)) [[unlikely]] {
                return false;
            }
            follow_nesting<kind>(cursor);
            return true;
        }
        if constexpr (requires { typename Clock::Unordered; }) {
            if (cursor.limit.load_relaxed() + tested_address<Payload>(at, key) < 0) [[likely]] {
                return try_write<typename Clock::Unordered, kind, Payload>(time_limit, cursor, at,
                                                                           key);
            }
        }
        return false;
    }

    template <Kind kind>
    [[gnu::always_inline]] static void follow_nesting(Cursor& cursor) noexcept {
        if constexpr (follows_nesting &&
                      (kind == Kind::begin || kind == Kind::begin_text || kind == Kind::end)) {
            cursor.nesting.add_as_only_writer(kind == Kind::end ? ~Nesting{0} : 1);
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

private:
    template <class Payload>
    static constexpr bool is_small =
        std::is_same_v<Payload, NoPayload> || is_name_id<typename Payload::Key>;

    /// A small event need only begin below the limit, as a block has room to spare beyond it.
    template <class Payload>
    [[gnu::always_inline]] static std::int64_t tested_address(const Word* at,
                                                              typename Payload::Key key) noexcept {
        return static_cast<std::int64_t>(
            reinterpret_cast<std::uintptr_t>(at) +
            (is_small<Payload> ? 0 : (1 + Payload::words(key)) * sizeof(Word)));
    }

    /// Returns false if the time is too far from the base, as one that has stepped back before it
    /// is.
    template <class Source>
    [[gnu::always_inline]] static bool read_value(const TimeLimit* time_limit, const Cursor& cursor,
                                                  Word& value) noexcept {
        if constexpr (requires { Source::read_since(cursor.base, value); }) {
            if (!Source::read_since(cursor.base, value)) [[unlikely]] {
                return false;
            }
            return time_limit != nullptr ? time_limit->is_above(value) : value <= max_value;
        } else {
            const Ticks ticks = Source::now() - cursor.base;
            value = static_cast<Word>(ticks);
            return ticks <= max_value;
        }
    }

    /// There is room at `at`. `Source` is the clock to read.
    template <class Source, Kind kind, class Payload>
    [[gnu::always_inline]] static bool try_write(const TimeLimit* time_limit, Cursor& cursor,
                                                 Word* at, typename Payload::Key key,
                                                 Nesting* after = nullptr) noexcept {
        if constexpr (is_timed(kind) && requires { typename Source::Unfenced; }) {
            fence_instructions();
            if (!try_write<typename Source::Unfenced, kind, Payload>(time_limit, cursor, at, key,
                                                                     after)) [[unlikely]] {
                return false;
            }
            fence_instructions();
        } else {
            Word value = 0;
            if (is_timed(kind) && !read_value<Source>(time_limit, cursor, value)) [[unlikely]] {
                return false;
            }
            if constexpr (std::is_same_v<decltype(key), Beginning>) {
                store_words(at, key.words | value);
            } else {
                *at = make_header(kind, value);
                // Keeps the stores apart: to join them in a vector register takes twice the
                // instructions.
                __atomic_signal_fence(__ATOMIC_RELEASE);
                encode<Payload>(cursor, at + 1, key);
            }
            cursor.next.add_as_only_writer(1 + Payload::words(key), sizeof(Word));
            follow_nesting<kind>(cursor);
            if (after != nullptr) {
                *after = cursor.nesting.load_relaxed();
            }
        }
        return true;
    }

    template <Kind kind, class Key>
    [[gnu::always_inline]] static bool try_count(Word* at, Key key) noexcept {
        if constexpr (may_be_sampled) {
            auto& tree_cursor =
                *reinterpret_cast<CallTreeCursor*>(reinterpret_cast<std::byte*>(at) - sampling_tag);
            if constexpr (kind == Kind::end) {
                return tree_cursor.leave();
            } else if constexpr (kind == Kind::begin && is_name_id<Key>) {
                return tree_cursor.enter(key) || tree_cursor.look_up(key, {});
            } else if constexpr (kind == Kind::begin_text) {
                return tree_cursor.look_up(0, key);
            } else if constexpr (kind == Kind::next) {
                return tree_cursor.go_on_to(key);
            }
        }
        return kind != Kind::begin;  // Sampling keeps only ranges.
    }
};

}  // namespace tare::detail
