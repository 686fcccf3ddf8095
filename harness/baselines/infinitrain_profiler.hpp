#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <iomanip>
#include <map>
#include <mutex>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <tare/tare.hpp>

/// The design of InfiniTrain's kernel profiler, on the CPU: start times in a map by name, and for
/// each call a record of strings with a formatted timestamp. It is here only to be measured.
namespace tare::harness::infinitrain {

class Profiler {
public:
    template <class Body>
    static void range(const Name& name, Body body) {
        if (depth == 0) {
            context_name = name.text();
        }
        start_call(context_name);
        body();
        end_call(context_name);
    }

    static std::size_t recorded() { return calls.size(); }
    static std::size_t recorded_bytes() { return std::span{calls}.size_bytes(); }
    /// The vector keeps its capacity, as after the original's reset.
    static void free_recording() { calls.clear(); }

private:
    using Clock = std::chrono::high_resolution_clock;

    struct Call {
        std::string tag;
        std::string timestamp;
        int rank;
        std::string name;
        std::string device;
        std::int64_t host_us;
        std::int64_t device_us;
        std::int64_t peak_mb;
    };

    [[gnu::noinline]] static void start_call(const std::string& name) {
        if (depth++ == 0) {
            starts[name] = Clock::now();
        }
    }

    [[gnu::noinline]] static void end_call(const std::string& name) {
        if (--depth > 0) {
            return;
        }
        const auto host =
            std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - starts[name]);
        starts.erase(name);
        const std::time_t now = std::time(nullptr);
        std::tm local{};
        std::ostringstream timestamp;
        timestamp << std::put_time(localtime_r(&now, &local), "%Y-%m-%d %H:%M:%S");
        const std::lock_guard lock{mutex};
        calls.push_back({tag, timestamp.str(), 0, name, "cpu", host.count(), 0, 0});
    }

    static inline thread_local int depth = 0;
    static inline thread_local std::string context_name;
    static inline thread_local std::map<std::string, Clock::time_point> starts;
    static inline std::mutex mutex;
    static inline std::string tag = "Untagged";
    static inline std::vector<Call> calls;
};

}  // namespace tare::harness::infinitrain
