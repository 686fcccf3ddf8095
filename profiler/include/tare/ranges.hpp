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
// The static has a fixed name in a lambda of its own. Named by __COUNTER__, it would differ between
// the source files that include an inline function, and the linker would merge the wrong ones.
#define TARE_DETAIL_SITE                                 \
    ([]() noexcept -> ::tare::detail::Site& {            \
        static constinit ::tare::detail::Site tare_site; \
        return tare_site;                                \
    }())

#ifdef TARE_DISABLE
// sizeof keeps a variable that only names a range from being called unused.
#define TARE_RANGE(literal) static_cast<void>(sizeof(literal))
#define TARE_RANGE_DYNAMIC(...) static_cast<void>(sizeof(::tare::detail::text_of(__VA_ARGS__)))
#define TARE_MARK(literal) static_cast<void>(sizeof(literal))
#else
/// A range from here to the end of the scope, named by a literal or by __func__.
#define TARE_RANGE(literal)                                                 \
    const ::tare::detail::Scope TARE_DETAIL_JOIN(tare_range_, __COUNTER__)( \
        TARE_DETAIL_SITE, ::tare::detail::Literal(literal))

/// The same, named by anything that converts to std::string_view. The text is copied, and the
/// argument is evaluated only while recording.
#define TARE_RANGE_DYNAMIC(...)                                              \
    const ::tare::detail::Scope TARE_DETAIL_JOIN(tare_range_, __COUNTER__) = \
        ::tare::detail::Shipped::live() != ::tare::detail::off               \
            ? ::tare::detail::Scope{::tare::detail::text_of(__VA_ARGS__)}    \
            : ::tare::detail::Scope {}

/// An instant, named by a literal.
#define TARE_MARK(literal) ::tare::detail::mark(TARE_DETAIL_SITE, ::tare::detail::Literal(literal))
#endif
