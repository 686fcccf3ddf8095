#pragma once

#include <cstddef>
#include <string_view>

#include <tare/tare.hpp>

/// A probe is how a dispatch loop calls a profiler. One is made for each run of the loop.
namespace tare::scenarios {

/// For probes whose profiler keeps no sequence numbers.
struct WithoutLinks {
    static void link_forward(Sequence /*sequence*/) noexcept {}
    static void link_backward(Sequence /*sequence*/) noexcept {}
};

struct WithLinks {
    static void link_forward(Sequence sequence) noexcept { tare::link_forward(sequence); }
    static void link_backward(Sequence sequence) noexcept { tare::link_backward(sequence); }
};

/// No profiler. Each `copy` is the same machine code at another address.
template <int copy = 0>
struct NoProbe : WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        // Emits nothing, but keeps the compiler from folding the copies into one.
        __asm__ volatile("" : : "i"(copy));
        body();
    }
};

/// Counts the ranges that a profiler should see.
struct CountingProbe : WithoutLinks {
    static inline thread_local std::size_t ranges = 0;

    template <class Body>
    void range(const Name& /*name*/, Body body) {
        ++ranges;
        body();
    }
};

/// Calls `Ends::pop()` however the scope is left.
template <class Ends>
struct PopAtExit {
    PopAtExit() = default;
    PopAtExit(const PopAtExit&) = delete;
    PopAtExit& operator=(const PopAtExit&) = delete;
    [[gnu::always_inline]] ~PopAtExit() { Ends::pop(); }
};

/// Push and pop on any configuration of the recorder. With the shipped one, these are the very
/// calls that tare::push, tare::pop and the link functions make.
template <class Recorder>
struct RecorderProbe {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        Recorder::push(detail::label_of(name));
        const PopAtExit<Recorder> pop;
        body();
    }
    static void link_forward(Sequence sequence) noexcept {
        Recorder::template link<detail::Kind::forward>({sequence.number, sequence.thread});
    }
    static void link_backward(Sequence sequence) noexcept {
        Recorder::template link<detail::Kind::backward>({sequence.number, sequence.thread});
    }
};

using PushPopProbe = RecorderProbe<detail::Shipped>;

/// With FlatShapes, this is what TARE_INPUTS does.
template <class Shapes>
struct InputsProbe : PushPopProbe {
    [[gnu::always_inline]] static void inputs(const auto&... values) noexcept {
        detail::record_inputs<Shapes>(values...);
    }
};

struct ChainProbe : WithLinks {
    Chain chain;

    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        chain.next(name);
        body();
    }
};

/// One call site, so every range has the same name.
struct LiteralProbe : WithLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        TARE_RANGE("operator");
        body();
    }
};

struct DynamicProbe : WithLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        TARE_RANGE_DYNAMIC(name.text());
        body();
    }
};

/// Every range has one name of 24 bytes, whose length the compiler does not know.
struct Dynamic24Probe : WithLinks {
    static inline std::string_view text = "aten::native_batch_norm_";

    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        TARE_RANGE_DYNAMIC(text);
        body();
    }
};

}  // namespace tare::scenarios
