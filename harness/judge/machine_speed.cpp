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
    double partners_figure;
};

std::vector<Point> points_of(const std::array<std::vector<ProbedFigure>, 2>& sides) {
    std::array<double, 2> usual{};
    std::ranges::transform(sides, usual.begin(), [](const std::vector<ProbedFigure>& side) {
        std::vector<double> figures(side.size());
        std::ranges::transform(side, figures.begin(), &ProbedFigure::judged);
        return median(figures);
    });
    std::vector<Point> points;
    for (const std::size_t side : {0U, 1U}) {
        const std::vector<ProbedFigure>& own = sides.at(side);
        const std::vector<ProbedFigure>& partners = sides.at(1 - side);
        for (std::size_t pair = 0; pair < std::min(own.size(), partners.size()); ++pair) {
            if (!own[pair].probes_ns.empty() && !partners[pair].probes_ns.empty()) {
                points.push_back({std::log(partners[pair].probes_ns.back()),
                                  std::log(own[pair].probes_ns.back()),
                                  own[pair].judged - usual.at(side),
                                  partners[pair].judged - usual.at(1 - side)});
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

/// From the middle eight tenths, as if the values were normal.
double robust_variance(std::vector<double> values) {
    constexpr double deviations_spanned = 2.56;
    std::ranges::sort(values);
    const std::size_t tenth = values.size() / 10;
    return std::pow((values[values.size() - 1 - tenth] - values[tenth]) / deviations_spanned, 2);
}

/// The deviation that the two halves of a pair have in common, once each is corrected by its probe.
/// What they do not have in common is brief, and a sustained run averages it out.
double shared_deviation(std::span<const Point> points, double response) {
    std::vector<double> sums;
    std::vector<double> differences;
    for (const Point& point : points) {
        const double own = point.figure - response * point.probe;
        const double partners = point.partners_figure - response * point.partners_probe;
        sums.push_back(own + partners);
        differences.push_back(own - partners);
    }
    return std::sqrt(std::max(0.0, robust_variance(sums) - robust_variance(differences))) / 2;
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
    constexpr double most_response = 2;
    const double assumed = telling_rise * telling_rise;
    response_ = std::clamp((rise_in(&Point::figure) * probe_rise + cpu_share * assumed) /
                               (probe_rise * probe_rise + assumed),
                           0.0, most_response);
    unexplained_share_ = shared_deviation(points, response_);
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
