#pragma once

// All that a file needs to place ranges, marks and counters. It compiles far faster than
// <tare/tare.hpp>.

#include <tare/detail/standard.hpp>

#ifdef TARE_DETAIL_HAS_CXX20

#include <cstdint>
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

/// Gives this thread's innermost range an id, such as a request's, which `tare slowest` shows. It
/// reads no clock. A text is copied, up to its first 255 bytes.
void set_range_id(std::uint64_t id) noexcept;
void set_range_id(std::string_view id) noexcept;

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
// A name for a macro's variable. Two may share a line, so it takes __COUNTER__, which every
// compiler has and Clang 22 calls an extension.
#if defined(__clang__) && __clang_major__ >= 22
#define TARE_DETAIL_UNIQUE(prefix)                                                            \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"") \
        TARE_DETAIL_JOIN(prefix, __COUNTER__) _Pragma("clang diagnostic pop")
#else
#define TARE_DETAIL_UNIQUE(prefix) TARE_DETAIL_JOIN(prefix, __COUNTER__)
#endif
// The static has a fixed name in a lambda of its own. Named by __COUNTER__, it would differ between
// the source files that include an inline function, and the linker would merge the wrong ones.
#define TARE_DETAIL_SITE                                 \
    ([]() noexcept -> ::tare::detail::Site& {            \
        static constinit ::tare::detail::Site tare_site; \
        return tare_site;                                \
    }())
#define TARE_DETAIL_LITERAL(literal) ::tare::detail::Literal(literal, __FILE__, __LINE__)

#ifdef TARE_DISABLE
// sizeof keeps a variable that only names a range from being called unused.
#define TARE_RANGE(literal) static_cast<void>(sizeof(literal))
#define TARE_RANGE_DYNAMIC(...) static_cast<void>(sizeof(::tare::detail::text_of(__VA_ARGS__)))
#define TARE_ASYNC_RANGE(literal) static_cast<void>(sizeof(literal))
#define TARE_MARK(literal) static_cast<void>(sizeof(literal))
#define TARE_COUNTER(literal, ...) \
    static_cast<void>(sizeof(literal) + sizeof(static_cast<double>(__VA_ARGS__)))
#else
/// A range from here to the end of the scope, named by a literal or by __func__.
#define TARE_RANGE(literal)                                                       \
    const ::tare::detail::Scope TARE_DETAIL_UNIQUE(tare_range_)(TARE_DETAIL_SITE, \
                                                                TARE_DETAIL_LITERAL(literal))

/// The same, named by anything that converts to std::string_view. The text is copied, and the
/// argument is evaluated only while recording.
#define TARE_RANGE_DYNAMIC(...)                                           \
    const ::tare::detail::Scope TARE_DETAIL_UNIQUE(tare_range_) =         \
        ::tare::detail::Shipped::is_live()                                \
            ? ::tare::detail::Scope{::tare::detail::text_of(__VA_ARGS__)} \
            : ::tare::detail::Scope {}

/// A scope that may be suspended, by co_await or a switch of fibers, and may end on another thread.
/// It is named by a literal.
#define TARE_ASYNC_RANGE(literal)                                           \
    const ::tare::detail::AsyncScope TARE_DETAIL_UNIQUE(tare_async_range_)( \
        TARE_DETAIL_SITE, TARE_DETAIL_LITERAL(literal))

/// An instant, named by a literal.
#define TARE_MARK(literal) ::tare::detail::mark(TARE_DETAIL_SITE, TARE_DETAIL_LITERAL(literal))

/// The value of a counter from now on, such as the size of a heap. The counter is named by a
/// literal, and the value is evaluated only while recording.
#define TARE_COUNTER(literal, ...)                                                        \
    (::tare::detail::Shipped::is_live()                                                   \
         ? ::tare::detail::set_counter(TARE_DETAIL_SITE.id(TARE_DETAIL_LITERAL(literal)), \
                                       static_cast<double>(__VA_ARGS__))                  \
         : static_cast<void>(0))
#endif

#endif  // TARE_DETAIL_HAS_CXX20
