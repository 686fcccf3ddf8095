#include "profiler/model/path_times.hpp"

#include <algorithm>
#include <utility>

namespace tare::detail {

std::vector<std::int64_t> self_times(const std::vector<CallPath>& paths,
                                     const std::optional<Calibration>& calibration) {
    std::vector<std::int64_t> times(paths.size());
    std::ranges::transform(paths, times.begin(), [&](const CallPath& path) {
        return calibration ? calibration->corrected(path.self.length_ns, path.self.overhead_ns)
                           : path.self.length_ns;
    });
    return times;
}

std::vector<std::int64_t> self_times_as_by_name(const std::vector<CallPath>& paths,
                                                const std::optional<Calibration>& calibration) {
    std::vector<std::int64_t> times = self_times(paths, calibration);
    if (!calibration) {
        return times;
    }
    struct Name {
        Elapsed measured;
        std::int64_t in_paths_ns = 0;
        std::int64_t left_ns = 0;  ///< Of its corrected time, what no path has been given yet.
    };
    std::vector<Name> names(std::ranges::max(paths, {}, &CallPath::name).name + std::size_t{1});
    for (std::size_t index = 0; index < paths.size(); ++index) {
        names[paths[index].name].measured.add(paths[index].self);
        add_to(names[paths[index].name].in_paths_ns, times[index]);
    }
    for (Name& name : names) {
        name.left_ns = calibration->corrected(name.measured.length_ns, name.measured.overhead_ns);
    }
    // Each path takes its share of what is left, so the last takes all, and rounding loses nothing.
    for (std::size_t index = 0; index < paths.size(); ++index) {
        Name& name = names[paths[index].name];
        const std::int64_t own_ns = std::exchange(times[index], name.left_ns);
        if (own_ns < name.in_paths_ns) {
            times[index] = std::min(name.left_ns,
                                    scaled_time(own_ns, static_cast<double>(name.left_ns) /
                                                            static_cast<double>(name.in_paths_ns)));
        }
        name.in_paths_ns -= std::min(own_ns, name.in_paths_ns);
        name.left_ns -= times[index];
    }
    return times;
}

}  // namespace tare::detail
