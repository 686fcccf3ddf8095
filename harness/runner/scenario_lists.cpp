#include "harness/runner/scenario_lists.hpp"

#include "scenarios/models/known_mixes.hpp"
#include "scenarios/models/models.hpp"
#include "scenarios/models/ordinary.hpp"

namespace tare::harness {

std::vector<Scenario> scenarios_named(std::vector<Scenario> scenarios, std::string_view prefix) {
    std::erase_if(scenarios, [&](const Scenario& s) { return !s.name.starts_with(prefix); });
    return scenarios;
}

std::vector<Scenario> short_list(std::vector<Scenario> scenarios) {
    std::erase_if(scenarios,
                  [](const Scenario& s) { return s.name != "empty" && s.name != "deep_wide"; });
    return scenarios;
}

Family family_for_accuracy() {
    using namespace scenarios;
    return {.name = "accuracy",
            .scenarios = {{"short", make_short_mix},
                          {"long", make_long_mix},
                          {"nested", make_nested_mix},
                          {"throughput", make_throughput_mix},
                          {"memory", make_memory_mix},
                          {"fanout", make_fanout_mix},
                          {"ordinary", make_ordinary},
                          {"periodic", make_periodic_mix},
                          {"deep_wide", [] { return make_deep_wide(1); }}},
            .variants = {},
            .unit = units::profiled_range,
            .baseline = baseline_variant};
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
