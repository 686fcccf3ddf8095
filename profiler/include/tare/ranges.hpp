#pragma once

#include <string_view>

#include <tare/detail/scope.hpp>

namespace tare {

/// A name that is copied once and is then as cheap to record as a literal. The copy lasts as long
/// as the process, so use TARE_RANGE_DYNAMIC for names without bound, such as request ids.
class Name {
public:
    explicit Name(std::string_view text) noexcept : label_{detail::intern(text)} {}

    [[nodiscard]] std::string_view text() const noexcept { return label_.text(); }

    friend const detail::Label& detail::label_of(const Name& name) noexcept;

private:
    detail::Label label_;
};

inline const detail::Label& detail::label_of(const Name& name) noexcept { return name.label_; }

/// Begins a range on this thread.
[[gnu::always_inline]] inline void push(const Name& name) noexcept {
    detail::Shipped::push(detail::label_of(name));
}

/// Ends this thread's innermost range.
[[gnu::always_inline]] inline void pop() noexcept { detail::Shipped::pop(); }

/// Back-to-back ranges for one clock read each. The last one ends with the chain.
class Chain {
public:
    /// Ends the chain's open range, if any, and begins another at the same instant.
    [[gnu::always_inline]] void next(const Name& name) noexcept {
        chain_.next(detail::label_of(name));
    }

private:
    detail::BasicChain<detail::Shipped> chain_;
};

}  // namespace tare

#define TARE_DETAIL_PASTE(a, b) a##b
#define TARE_DETAIL_JOIN(a, b) TARE_DETAIL_PASTE(a, b)
#define TARE_DETAIL_RANGE(literal, n)                                               \
    static constinit ::tare::detail::Site TARE_DETAIL_JOIN(tare_site_, n){literal}; \
    const ::tare::detail::Scope TARE_DETAIL_JOIN(tare_range_, n) { TARE_DETAIL_JOIN(tare_site_, n) }

/// A range from here to the end of the scope, named by a literal or by __func__.
#define TARE_RANGE(literal) TARE_DETAIL_RANGE(literal, __COUNTER__)

/// The same, named by anything that converts to std::string_view. The text is copied, and the
/// argument is evaluated only while recording.
#define TARE_RANGE_DYNAMIC(...)                                              \
    const ::tare::detail::Scope TARE_DETAIL_JOIN(tare_range_, __COUNTER__) = \
        ::tare::detail::Shipped::live() != ::tare::detail::off               \
            ? ::tare::detail::Scope{::tare::detail::text_of(__VA_ARGS__)}    \
            : ::tare::detail::Scope {}

/// An instant, named by a literal.
#define TARE_MARK(literal)                                        \
    do {                                                          \
        static constinit ::tare::detail::Site tare_site{literal}; \
        ::tare::detail::mark(tare_site);                          \
    } while (false)
