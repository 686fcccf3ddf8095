// The calls of <tare/tare.h> that record.

#include <algorithm>
#include <utility>

#include <tare/ranges.hpp>
#include <tare/recording.hpp>
#include <tare/tare.h>

#include "profiler/record/nesting.hpp"

using tare::detail::InternedNames;
using tare::detail::Kind;
using tare::detail::Shipped;
using tare::detail::text_of;

tare_name_t tare_name(const char* text) noexcept { return tare::detail::intern(text_of(text)).id; }

tare_name_t tare_name_at(const char* text, const char* file, int line) noexcept {
    return tare::detail::intern_call_site(text_of(text), file != nullptr ? file : "",
                                          static_cast<std::uint32_t>(std::max(line, 0)));
}

void tare_push(tare_name_t name) noexcept {
    if (Shipped::is_live()) {
        Shipped::emit_in_any<Kind::begin, InternedNames>(name);
    }
}

void tare_pop() noexcept { Shipped::pop(); }

tare_scope_t tare_scope_begin(tare_name_t name) noexcept {
    return Shipped::is_live() ? Shipped::begin_scope<Kind::begin, InternedNames>(name)
                              : tare::detail::no_scope;
}

void tare_scope_end(tare_scope_t scope) noexcept { Shipped::end_scope(scope); }

void tare_chain_next(tare_chain_t* chain, tare_name_t name) noexcept {
    Shipped::continue_chain(chain->epoch, chain->scope, name);
}

void tare_chain_end(tare_chain_t* chain) noexcept {
    Shipped::end_scope(std::exchange(*chain, {}).scope);
}

void tare_set_range_id(uint64_t id) noexcept { tare::set_range_id(id); }

void tare_set_range_id_text(const char* id) noexcept { tare::set_range_id(text_of(id)); }

void tare_mark(tare_name_t name) noexcept {
    if (Shipped::is_live()) {
        Shipped::emit_in_any<Kind::mark, InternedNames>(name);
    }
}

void tare_counter(tare_name_t name, double value) noexcept {
    if (Shipped::is_live()) {
        tare::detail::set_counter(name, value);
    }
}

tare_checkpoint_t tare_checkpoint() noexcept { return Shipped::nesting(); }

void tare_unwind(tare_checkpoint_t checkpoint) noexcept {
    for (std::uint64_t open = ranges_open_since(tare::detail::shipped_channel,
                                                tare::detail::shipped_cursor, checkpoint);
         open > 0; --open) {
        Shipped::pop();
        if (!Shipped::is_live()) {
            return;  // After a stop, a pop ends all that a forwarder has open.
        }
    }
}

void tare_set_thread_name(const char* name) noexcept { tare::set_thread_name(text_of(name)); }
