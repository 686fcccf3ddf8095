#include "harness/system/turns.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdlib>
#include <sstream>

#include <fmt/format.h>

namespace tare::harness {
namespace {

constexpr const char* turns_variable_name = "TARE_TURNS_1";

std::optional<TurnTerms> take_terms() {
    const char* const text = std::getenv(turns_variable_name);
    TurnTerms terms;
    std::istringstream words{text != nullptr ? text : ""};
    if (!(words >> terms.cpu >> terms.wants_whole_tail >> terms.sustained_seconds)) {
        return std::nullopt;
    }
    unsetenv(turns_variable_name);
    fcntl(turn_socket, F_SETFD, FD_CLOEXEC);
    return terms;
}

}  // namespace

std::string turns_variable(const TurnTerms& terms) {
    return fmt::format("{}={} {:d} {}", turns_variable_name, terms.cpu, terms.wants_whole_tail,
                       terms.sustained_seconds);
}

const std::optional<TurnTerms>& turn_terms() {
    static const std::optional<TurnTerms> terms = take_terms();
    return terms;
}

void wait_for_turn() {
    char byte = 0;
    if (turn_terms() && send(turn_socket, &byte, 1, MSG_NOSIGNAL) == 1) {
        while (recv(turn_socket, &byte, 1, 0) < 0 && errno == EINTR) {
        }
    }
}

}  // namespace tare::harness
