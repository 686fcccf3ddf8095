#pragma once

#include <cstddef>
#include <span>
#include <vector>

/// What most of a set of series did at once.
namespace tare::harness {

/// One series of logarithms. The nights rise, and are numbered alike in every track of a set.
struct Track {
    std::vector<std::size_t> nights;
    std::vector<double> values;
};

/// A step that most tracks took together.
struct Move {
    std::size_t night;  ///< The first affected night.
    double size;
    // A few typical nights on each side, to measure any track's part in it by.
    std::vector<std::size_t> before;
    std::vector<std::size_t> after;
};

/// In order. A move needs `least_tracks` tracks, and moves under `least` are ignored.
std::vector<Move> find_moves(std::span<const Track> tracks, std::size_t nights,
                             std::size_t least_tracks, double least);

/// How far each track moved, of those that have a value on both sides.
std::vector<double> responses_to(const Move& move, std::span<const Track> tracks);

/// Moves that ended where they began, or one move that has not been undone.
struct Excursion {
    std::vector<Move> moves;

    [[nodiscard]] bool came_back() const { return moves.size() > 1; }
    /// The first night that is affected.
    [[nodiscard]] std::size_t begin() const { return moves.front().night; }
    /// If the excursion came back, the first unaffected night.
    [[nodiscard]] std::size_t end() const { return moves.back().night; }
};

/// Groups the moves so that the fewest are left not undone, and then so that the excursions are
/// shortest. In order of their beginnings.
std::vector<Excursion> find_excursions(std::span<const Move> moves, std::size_t nights);

}  // namespace tare::harness
