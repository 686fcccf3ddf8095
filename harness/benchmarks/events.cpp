#include <tare/tare.h>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {
namespace {

/// It makes the same calls into libtare as a program in C does.
struct CRangeProbe : scenarios::WithLinks {
    static void pop() noexcept { tare_pop(); }

    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        tare_push(detail::label_of(name).id);
        const scenarios::PopAtExit<CRangeProbe> pop_at_exit;
        body();
    }
};

struct CScopeProbe : scenarios::WithLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        TARE_SCOPE("operator");
        body();
    }
};

struct CChainProbe : scenarios::WithLinks {
    tare_chain_t chain = TARE_CHAIN_INIT;

    CChainProbe() = default;
    CChainProbe(const CChainProbe&) = delete;
    CChainProbe& operator=(const CChainProbe&) = delete;
    ~CChainProbe() { tare_chain_end(&chain); }

    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        tare_chain_next(&chain, detail::label_of(name).id);
        body();
    }
};

struct AsyncRangeProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        TARE_ASYNC_RANGE("operator");
        body();
    }
};

/// Sets a counter wherever the others begin a range.
template <bool is_from_c>
struct CounterProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        if constexpr (is_from_c) {
            tare_counter(detail::label_of(name).id, static_cast<double>(name.text().size()));
        } else {
            TARE_COUNTER("depth", name.text().size());
        }
        body();
    }
};

/// Its asynchronous spans and its counters' values stand for ranges.
class AnyEventSubject final : public RecorderSubject {
public:
    explicit AnyEventSubject(Loop own_loop)
        : RecorderSubject{own_loop, detail::shipped_channel, default_setup()} {}

    [[nodiscard]] Recorded inspect() const override {
        Recorded recorded = RecorderSubject::inspect();
        const Summary found = summary();
        recorded.ranges = found.total.calls - found.unfinished_ranges;
        for (const CounterRow& row : found.counters) {
            recorded.ranges += row.values;
        }
        recorded.dropped += found.dropped_marks;
        return recorded;
    }
};

template <class Probe>
Variant any_event_variant(std::string name) {
    return {std::move(name),
            [] { return std::make_unique<AnyEventSubject>(&scenarios::iterate<Probe>); }};
}

}  // namespace

Family events_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("events", short_list(scenarios));
    family.variants.insert(
        family.variants.end(),
        {{"cpp_range", [] { return shipped_subject<scenarios::PushPopProbe>(); }},
         {"c_range", [] { return shipped_subject<CRangeProbe>(); }},
         {"c_scope", [] { return shipped_subject<CScopeProbe>(); }},
         {"c_chain", [] { return shipped_subject<CChainProbe>(); }},
         any_event_variant<AsyncRangeProbe>("async_range"),
         any_event_variant<CounterProbe<false>>("counter"),
         any_event_variant<CounterProbe<true>>("c_counter")});
    return family;
}

}  // namespace tare::harness
