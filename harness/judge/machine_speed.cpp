#include "harness/judge/machine_speed.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace tare::harness {
namespace {

/// One short process, in logarithms.
struct Point {
    double partners_probe;
    double probe;
    /// Less its side's median.
    double figure;
};

std::vector<Point> points_of(const std::array<std::vector<ProbedFigure>, 2>& sides) {
    std::vector<Point> points;
    for (const std::size_t side : {0U, 1U}) {
        const std::vector<ProbedFigure>& own = sides.at(side);
        const std::vector<ProbedFigure>& partners = sides.at(1 - side);
        std::vector<double> figures(own.size());
        std::ranges::transform(own, figures.begin(), &ProbedFigure::judged);
        const double usual = median(figures);
        for (std::size_t pair = 0; pair < std::min(own.size(), partners.size()); ++pair) {
            if (!own[pair].probes_ns.empty() && !partners[pair].probes_ns.empty()) {
                points.push_back({std::log(partners[pair].probes_ns.back()),
                                  std::log(own[pair].probes_ns.back()), own[pair].judged - usual});
            }
        }
    }
    return points;
}

double level_of(std::span<const Point> points, double Point::* part) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), part);
    return trimmed_mean(values);
}

}  // namespace

SpeedModel::SpeedModel(const std::array<std::vector<ProbedFigure>, 2>& sides, double cpu_share) {
    std::vector<Point> points = points_of(sides);
    if (points.empty()) {
        return;
    }
    usual_log_probe_ = level_of(points, &Point::probe);

    // The slowest fifth is set against the fastest. Were they picked by their own probes, the noise
    // of those would pass for a change of speed that the benchmark did not follow.
    std::ranges::sort(points, {}, &Point::partners_probe);
    const std::size_t fifth = (points.size() + 4) / 5;
    const auto rise_in = [&](double Point::* part) {
        return level_of(std::span{points}.last(fifth), part) -
               level_of(std::span{points}.first(fifth), part);
    };
    const double probe_rise = rise_in(&Point::probe);
    // A rise of the probe's time by this much counts as much as the assumption does.
    constexpr double telling_rise = 0.1;
    constexpr double most_response = 1.5;
    const double assumed = telling_rise * telling_rise;
    response_ = std::clamp((rise_in(&Point::figure) * probe_rise + cpu_share * assumed) /
                               (probe_rise * probe_rise + assumed),
                           0.0, most_response);
}

double SpeedModel::at_usual_speed(const ProbedFigure& figure) const {
    // Probes come at even intervals of time, so it is their speeds that add up to the work done.
    double speeds = 0;
    for (const double probe_ns : figure.probes_ns) {
        speeds += std::exp(response_ * (usual_log_probe_ - std::log(probe_ns)));
    }
    return figure.probes_ns.empty()
               ? figure.judged
               : figure.judged + std::log(speeds / static_cast<double>(figure.probes_ns.size()));
}

}  // namespace tare::harness
