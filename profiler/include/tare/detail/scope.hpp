#pragma once

#include <atomic>
#include <string_view>

#include <tare/detail/shipped.hpp>
#include <tare/strategies/names/inline_copy.hpp>

namespace tare::detail {

/// Text that cannot change between calls: consteval refuses any other.
struct Literal {
    consteval explicit Literal(const char* constant) noexcept : text{constant} {}

    std::string_view text;
};

/// A macro's call site. It interns its text by copy at first use, so a name outlives its library.
class Site {
public:
    [[gnu::always_inline]] NameId id(Literal literal) noexcept {
        const NameId known = id_.load(std::memory_order_acquire);
        if (known != 0) [[likely]] {
            return known;
        }
        return resolve(literal.text);
    }

private:
    [[gnu::noinline, gnu::cold]] NameId resolve(std::string_view text) noexcept {
        const NameId found = intern(text).id;
        id_.store(found, std::memory_order_release);
        return found;
    }

    std::atomic<NameId> id_{0};
};

/// The range behind TARE_RANGE and TARE_RANGE_DYNAMIC.
class Scope {
public:
    Scope() = default;

    [[gnu::always_inline]] Scope(Site& site, Literal literal) noexcept : began_{Shipped::live()} {
        if (began_ != off) {
            Shipped::emit<Kind::begin, InternedNames>(began_, site.id(literal));
        }
    }

    [[gnu::always_inline]] explicit Scope(std::string_view text) noexcept
        : began_{Shipped::live()} {
        if (began_ != off) {
            Shipped::emit<Kind::begin_text, InlineCopyNames>(began_, text);
        }
    }

    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    [[gnu::always_inline]] ~Scope() { Shipped::pop_in(began_); }

private:
    Epoch began_ = off;
};

[[gnu::always_inline]] inline void mark(Site& site, Literal literal) noexcept {
    if (const Epoch epoch = Shipped::live(); epoch != off) {
        Shipped::emit<Kind::mark, InternedNames>(epoch, site.id(literal));
    }
}

inline std::string_view text_of(std::string_view text) noexcept { return text; }
inline std::string_view text_of(const char* text) noexcept {
    return text != nullptr ? text : "(null)";
}

}  // namespace tare::detail
