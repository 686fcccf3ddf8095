#pragma once

#include <limits>
#include <memory>
#include <string_view>

#include <tare/strategies/alloc/lazy.hpp>
#include <tare/tare.hpp>

#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/session.hpp"

namespace tare::test {

struct ScriptedClock {
    static constexpr std::string_view name = "scripted";
    static constexpr bool counts_nanoseconds = true;
    static inline detail::Ticks time = 0;

    static detail::Ticks now() noexcept { return time; }
};

struct RationedAlloc final : detail::MappedSource {
    std::size_t blocks_left = 0;
    detail::Ticks refill_ns = 0;

    detail::Memory acquire(std::size_t /*full_bytes*/) noexcept override {
        if (blocks_left == 0) {
            errno = ENOMEM;
            return {};
        }
        --blocks_left;
        ScriptedClock::time += refill_ns;
        return detail::map_pages(detail::block_bytes);
    }
};

/// What a scripted recording's calibrations find. With the default, it has none.
struct ScriptedCosts {
    detail::Ticks event_ns = 0;
    detail::Ticks word_ns = 0;  ///< Of a payload.
};

/// A recording in which the test decides the time and whether memory is to be had.
class Scripted {
public:
    using Recorder = detail::Recorder<ScriptedClock, detail::InternedNames>;

    static inline ScriptedCosts costs;

    /// It starts long after boot.
    explicit Scripted(ScriptedCosts own_costs = {}) {
        costs = own_costs;
        ScriptedClock::time = origin;
        source().refill_ns = 0;
        ration(std::numeric_limits<std::size_t>::max());
        detail::Setup setup = detail::setup_for<Recorder>(source());
        setup.clock.run_probe = costs.event_ns > 0 ? &run_probe : nullptr;
        epoch_ = detail::start_session(Recorder::State::channel(), setup);
    }
    Scripted(const Scripted&) = delete;
    Scripted& operator=(const Scripted&) = delete;
    ~Scripted() { detail::discard_session(Recorder::State::channel(), epoch_); }

    static RationedAlloc& source() { return detail::immortal<RationedAlloc>(); }
    static void ration(std::size_t blocks) { source().blocks_left = blocks; }

    Scripted& at(std::int64_t nanoseconds) {
        ScriptedClock::time = origin + static_cast<detail::Ticks>(nanoseconds);
        return *this;
    }
    Scripted& push(std::string_view name) {
        Recorder::push(detail::intern(name));
        return *this;
    }
    Scripted& pop() {
        Recorder::pop();
        return *this;
    }
    Scripted& mark(std::string_view name) {
        Recorder::emit<detail::Kind::mark, detail::InternedNames>(epoch_, detail::intern(name).id);
        return *this;
    }
    template <detail::Kind kind, class Payload>
    Scripted& emit(typename Payload::Key key) {
        Recorder::emit<kind, Payload>(epoch_, key);
        return *this;
    }
    const detail::RecordedBlocks& stop() {
        trace_ = detail::stop_session(Recorder::State::channel(), epoch_);
        return *trace_;
    }
    Trace trace() {
        stop();
        return detail::make_trace(trace_);
    }

private:
    static detail::Ticks run_probe(detail::Channel& /*channel*/, detail::Cursor& /*cursor*/,
                                   detail::Probe probe) noexcept {
        const std::size_t words = probe == detail::Probe::plain ? 0 : detail::more_words_in_probe;
        return detail::ranges_in_probe * (2 * costs.event_ns + words * costs.word_ns);
    }

    static constexpr detail::Ticks origin = detail::Ticks{1} << 60;

    detail::Epoch epoch_;
    std::shared_ptr<const detail::RecordedBlocks> trace_;
};

}  // namespace tare::test
