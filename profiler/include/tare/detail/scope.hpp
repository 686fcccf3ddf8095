#pragma once

#include <cstdint>
#include <string_view>

#include <tare/async_span.hpp>
#include <tare/detail/shipped.hpp>
#include <tare/strategies/names/inline_copy.hpp>

namespace tare::detail {

/// Text that cannot change between calls: consteval refuses any other.
struct Literal {
    consteval Literal(const char* constant, const char* own_file, std::uint32_t own_line) noexcept
        : text{constant}, file{own_file}, line{own_line} {}

    const char* text;  ///< As a view, GCC would store it to the stack in every range.
    const char* file;
    std::uint32_t line;
};

/// A macro's call site. It interns its text by copy at first use, so a name outlives its library.
class Site {
public:
    /// All zeros until it has been resolved.
    [[nodiscard, gnu::always_inline]] Beginning known() const noexcept {
        return {words_.load_acquire()};
    }

    [[gnu::always_inline]] NameId id(Literal literal) noexcept {
        if (const Beginning beginning = known(); beginning.words != 0) [[likely]] {
            return beginning;
        }
        return resolve(literal.text, literal.file, literal.line);
    }

    [[gnu::noinline, gnu::cold]] Beginning resolve(const char* text, const char* file,
                                                   std::uint32_t line) noexcept {
        const NameId found = intern_call_site(text, file, line);
        if (found != 0) {
            words_.store_release(Beginning::of(found).words);
        }
        return Beginning::of(found);
    }

private:
    Atomic<std::uint64_t> words_;
};

struct SiteNames : InternedNames {
    using Key = Beginning;
};

/// The range behind TARE_RANGE and TARE_RANGE_DYNAMIC.
class Scope {
public:
    Scope() = default;

    [[gnu::always_inline]] Scope(Site& site, Literal literal) noexcept {
        if (Shipped::is_live()) {
            began_ = Shipped::begin_scope_at<SiteNames>(site, literal);
        }
    }

    /// The macro has tested for a recording already.
    [[gnu::always_inline]] explicit Scope(std::string_view text) noexcept
        : began_{Shipped::begin_scope<Kind::begin_text, InlineCopyNames>(text)} {}

    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    [[gnu::always_inline]] ~Scope() { Shipped::end_scope(began_); }

private:
    /// It never changes. But GCC keeps an object that is wholly const in memory, not in a register.
    mutable Nesting began_ = no_scope;
};

/// The span behind TARE_ASYNC_RANGE. Both its ends are calls into libtare, so the compiler cannot
/// carry one thread's cursor across a switch to another.
class AsyncScope {
public:
    [[gnu::always_inline]] AsyncScope(Site& site, Literal literal) noexcept {
        if (Shipped::is_live()) {
            span_.begin(literal.text, site.id(literal));
        }
    }

private:
    AsyncSpan span_;
};

[[gnu::always_inline]] inline void mark(Site& site, Literal literal) noexcept {
    if (Shipped::is_live()) {
        Shipped::emit_in_any<Kind::mark, InternedNames>(site.id(literal));
    }
}

/// Its caller has tested for a recording already.
[[gnu::always_inline]] inline void set_counter(NameId name, double value) noexcept {
    Shipped::emit_in_any<Kind::counter, CounterPayload>({name, value});
}

inline std::string_view text_of(std::string_view text) noexcept { return text; }
inline std::string_view text_of(const char* text) noexcept {
    return text != nullptr ? text : "(null)";
}

}  // namespace tare::detail
