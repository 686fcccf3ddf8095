#pragma once

#include <optional>
#include <string>

/// How two benchmark processes share one CPU by turns, so that both meet the same machine. The
/// parent gives each a socket. A process that is ready for its next sample writes a byte there, and
/// waits for one. A program that knows nothing of this does all of its work in its first turn.
namespace tare::harness {

/// What the parent asks of a process that takes turns.
struct TurnTerms {
    int cpu = 0;
    /// Whether to time enough single iterations for p99.9. If not, p99 is the most that is wanted.
    bool wants_whole_tail = false;
    /// If not 0, each row that can be run sustained makes one such run of this length.
    double sustained_seconds = 0;
};

/// The descriptor of the socket in the child. Shell scripts leave those over 9 alone.
inline constexpr int turn_socket = 93;

/// NAME=VALUE, for the child's environment.
std::string turns_variable(const TurnTerms& terms);

/// Absent unless this process takes turns. The first call hides the terms from its own children.
const std::optional<TurnTerms>& turn_terms();

/// Returns once the other process has had its turn, or at once if there is none.
void wait_for_turn();

}  // namespace tare::harness
