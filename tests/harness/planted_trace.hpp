#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace tare::test {

/// A Chrome trace of a server, in which a request begins every 2 ms.
///
/// Each of 500 requests has 50 µs of its own, and calls `parse` for 100 µs and then `lookup`. That
/// has 20 µs of its own, and calls `hash`. In request 300, `parse` also calls `read_config` for 1.5
/// ms. A second thread calls `hash` under `compact` once, for 10 ms. The counter `queue` is the
/// request's number.
inline std::string planted_trace(int hash_us = 200, const std::string& parse = "parse") {
    nlohmann::json events = nlohmann::json::array();
    const auto add = [&](const std::string& name, int thread, int start_us, int length_us) {
        events.push_back({{"name", name},
                          {"ph", "X"},
                          {"pid", 1},
                          {"tid", thread},
                          {"ts", start_us},
                          {"dur", length_us}});
    };
    for (int request = 0; request < 500; ++request) {
        const int start_us = 2000 * request;
        const int parse_us = request == 300 ? 1600 : 100;
        add("request", 1, start_us, 50 + parse_us + 20 + hash_us);
        add(parse, 1, start_us + 10, parse_us);
        if (request == 300) {
            add("read_config", 1, start_us + 20, 1500);
        }
        add("lookup", 1, start_us + 20 + parse_us, 20 + hash_us);
        add("hash", 1, start_us + 30 + parse_us, hash_us);
        events.push_back({{"name", "queue"},
                          {"ph", "C"},
                          {"pid", 1},
                          {"tid", 1},
                          {"ts", start_us},
                          {"args", {{"value", request}}}});
    }
    add("compact", 2, 989'000, 11'000);
    add("hash", 2, 989'500, 10'000);
    return nlohmann::json{{"traceEvents", events}}.dump();
}

}  // namespace tare::test
