#include "harness/runs/platform.hpp"

#include <sstream>
#include <utility>

namespace tare::harness {

namespace {

/// Empty if the run could not tell its CPU's model.
std::string model_of(const Context& context) {
    const std::string model = fact_in(context, context_key::cpu_model);
    return model == "unknown" ? "" : model;
}

}  // namespace

std::string machine_of(const Context& context) {
    if (std::string model = model_of(context); !model.empty()) {
        return model;
    }
    const std::string count = fact_in(context, context_key::cpu_count);
    const std::string caches = fact_in(context, context_key::caches);
    return count.empty() ? caches : count + " CPUs" + (caches.empty() ? "" : " with " + caches);
}

bool machines_differ(const Context& a, const Context& b) {
    if (!model_of(a).empty() && !model_of(b).empty()) {
        return model_of(a) != model_of(b);
    }
    const auto differ = [&](const char* key) {
        return !fact_in(a, key).empty() && !fact_in(b, key).empty() &&
               fact_in(a, key) != fact_in(b, key);
    };
    return differ(context_key::caches) || differ(context_key::cpu_count);
}

std::optional<bool> divides_by_threads(const Context& context) {
    for (const char* key : {context_key::benchmark_version, context_key::library_version}) {
        const std::string version = fact_in(context, key);
        std::istringstream digits{
            version.substr(std::min(version.size(), version.find_first_of("0123456789")))};
        int major = 0;
        int minor = 0;
        char point = 0;
        if (digits >> major >> point >> minor && major > 0) {
            return std::pair{major, minor} < std::pair{1, 9};
        }
    }
    return std::nullopt;
}

}  // namespace tare::harness
