#pragma once

#include <atomic>
#include <string_view>

#include <tare/detail/shipped.hpp>
#include <tare/strategies/names/inline_copy.hpp>

namespace tare::detail {

/// A macro's call site. It interns its text by copy at first use, so a name outlives its library.
class Site {
public:
    /// consteval refuses text that could change between calls.
    consteval explicit Site(std::string_view text) noexcept : text_{text} {
        if (!text.empty()) {
            [[maybe_unused]] const char must_be_constant = text.front();
        }
    }

    [[gnu::always_inline]] NameId id() noexcept {
        const NameId known = id_.load(std::memory_order_acquire);
        if (known != 0) [[likely]] {
            return known;
        }
        return resolve();
    }

private:
    [[gnu::noinline, gnu::cold]] NameId resolve() noexcept {
        const NameId found = intern(text_).id;
        id_.store(found, std::memory_order_release);
        return found;
    }

    std::string_view text_;
    std::atomic<NameId> id_{0};
};

/// The range behind TARE_RANGE and TARE_RANGE_DYNAMIC.
class Scope {
public:
    Scope() = default;

    [[gnu::always_inline]] explicit Scope(Site& site) noexcept : began_{Shipped::live()} {
        if (began_ != off) {
            Shipped::emit<Kind::begin, InternedNames>(began_, site.id());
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

[[gnu::always_inline]] inline void mark(Site& site) noexcept {
    if (const Epoch epoch = Shipped::live(); epoch != off) {
        Shipped::emit<Kind::mark, InternedNames>(epoch, site.id());
    }
}

inline std::string_view text_of(std::string_view text) noexcept { return text; }
inline std::string_view text_of(const char* text) noexcept {
    return text != nullptr ? text : "(null)";
}

}  // namespace tare::detail
