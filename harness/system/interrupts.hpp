#pragma once

#include <array>
#include <csignal>

namespace tare::harness {

/// While one of these lives, Ctrl-C and other requests to end the program are only noted, so that
/// destructors can clean up. When the last one goes, the signal takes its course. They are for one
/// thread only.
class DeferredInterrupts {
public:
    DeferredInterrupts() {
        for (std::size_t index = 0; index < signals.size(); ++index) {
            struct sigaction& usual = usual_.at(index);
            sigaction(signals.at(index), nullptr, &usual);
            if (usual.sa_handler != SIG_IGN) {
                struct sigaction noting{};
                noting.sa_handler = [](int signal) { noted = signal; };
                noting.sa_flags = SA_RESTART;
                sigaction(signals.at(index), &noting, nullptr);
            }
        }
    }
    DeferredInterrupts(const DeferredInterrupts&) = delete;
    DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
    ~DeferredInterrupts() {
        for (std::size_t index = 0; index < signals.size(); ++index) {
            sigaction(signals.at(index), &usual_.at(index), nullptr);
        }
        // If an outer one is alive, this only notes the signal again.
        if (noted != 0) {
            static_cast<void>(std::raise(noted));
        }
    }

    [[nodiscard]] static bool is_noted() noexcept { return noted != 0; }

    /// For code that waits: it ends the wait, and starts the destructors.
    static void throw_if_noted() {
        if (is_noted()) {
            throw Interrupted{};
        }
    }

private:
    /// Not a std::runtime_error, so that nothing takes it for a failure to report.
    struct Interrupted : std::exception {};

    static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
    static inline volatile std::sig_atomic_t noted = 0;
    std::array<struct sigaction, signals.size()> usual_{};
};

}  // namespace tare::harness
