#include "harness/benchmarks/family.hpp"

#include <utility>

#include "scenarios/models/models.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {

Variant plain_variant(std::string name, Loop loop) {
    return {std::move(name), [loop] { return std::make_unique<Subject>(loop); }};
}

Family profiler_family(std::string name, std::vector<Scenario> scenarios) {
    return {std::move(name),
            std::move(scenarios),
            {plain_variant("no_profiler", &scenarios::iterate<scenarios::NoProbe<0>>),
             plain_variant("control", &scenarios::iterate<scenarios::NoProbe<1>>)}};
}

Pass growth_pass(Counters mean, Counters tails, std::size_t ranges) {
    const double time_ns = mean.extract("time_ns").mapped();
    mean.merge(tails);
    mean["ranges"] = static_cast<double>(ranges);
    return {time_ns, mean};
}

std::vector<Scenario> scenarios_named(std::vector<Scenario> scenarios, std::string_view prefix) {
    std::erase_if(scenarios, [&](const Scenario& s) { return !s.name.starts_with(prefix); });
    return scenarios;
}

std::vector<Scenario> short_list(std::vector<Scenario> scenarios) {
    std::erase_if(scenarios,
                  [](const Scenario& s) { return s.name != "empty" && s.name != "deep_wide"; });
    return scenarios;
}

std::vector<Scenario> standard_scenarios(bool with_published_lstm) {
    using namespace scenarios;
    std::vector<Scenario> all{{"empty", make_empty},
                              {"elementwise", make_elementwise},
                              {"deep_wide", [] { return make_deep_wide(1); }},
                              {"deep_wide_8", [] { return make_deep_wide(8); }},
                              {"deep_wide_20", [] { return make_deep_wide(20); }},
                              {"lstm", [] { return make_lstm(small_lstm); }}};
    if (with_published_lstm) {
        all.push_back({"lstm_published", [] { return make_lstm(published_lstm); }});
    }
    return all;
}

}  // namespace tare::harness
