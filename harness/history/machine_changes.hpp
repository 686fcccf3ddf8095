#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/history/history.hpp"
#include "harness/stats/common_moves.hpp"

/// Tells the machine from the code. A cohort is the lines that one program has on one
/// machine. Here, nights are numbered within the cohort.
namespace tare::harness {

/// One line of one series.
struct Member {
    const Series* series;
    const Line* line;
};

/// An excursion of the cohort's controls, which are the floor and no_profiler. If it has none, an
/// excursion of most of its lines.
struct CommonChange {
    Excursion excursion;
    /// False if a commit may as well have caused it. Then each line reports its own part.
    bool is_machine;
    /// One or two sentences on why.
    std::string evidence;
};

/// What one move of the machine did to the lines of one metric.
struct Boundary {
    std::size_t night;
    bool came_back;
    /// The typical line's step, which is to be taken out of every line.
    double common;
    // The machine explains any step from `low` to `high`, and any near `unmoved`, which is what a
    // line shows whose time stayed the same.
    double low;
    double high;
    double unmoved;
    double tolerance;

    /// `rise` is what is left of a step once `common` is out.
    [[nodiscard]] bool explains(double rise) const;
};

class Cohort {
public:
    /// Moves under `least` are ignored.
    Cohort(std::span<const Member> members, double least);

    /// The history's night for each of the cohort's.
    [[nodiscard]] const std::vector<std::size_t>& nights() const { return nights_; }
    [[nodiscard]] const std::vector<CommonChange>& changes() const { return changes_; }
    /// Whether the night lies in an excursion that came back.
    [[nodiscard]] bool is_away(std::size_t night) const { return is_away_[night]; }

    /// The member's judged values, as log_with_knee() gives them.
    [[nodiscard]] Track track_of(const Member& member) const;

    /// For the `tracks` of series that are all like `series`. In order.
    [[nodiscard]] std::vector<Boundary> boundaries_for(const Series& series,
                                                       std::span<const Track> tracks) const;

private:
    /// Returns the tracks in which the controls' moves are looked for.
    std::vector<Track> gather_controls(std::span<const Member> members);
    void judge_by_controls(std::vector<Excursion> excursions);
    void judge_by_return(const std::vector<Excursion>& excursions);
    /// How far the floor and no_profiler moved.
    [[nodiscard]] std::pair<double, double> controls_at(const Move& move) const;
    [[nodiscard]] Boundary boundary_at(const Move& move, const Series& series,
                                       std::span<const Track> tracks) const;

    std::vector<std::size_t> nights_;
    std::vector<Track> floors_;
    std::vector<Track> baselines_;
    std::vector<CommonChange> changes_;
    std::vector<bool> is_away_;
};

}  // namespace tare::harness
