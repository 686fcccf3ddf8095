#pragma once

// Link tare::torch for this header.

#include <cstdint>

namespace tare {

/// While it lasts, every operator of PyTorch, on every thread, is a range of whatever recording
/// runs. Make and destroy it while no other thread runs an operator, as PyTorch requires.
class TorchObserver {
public:
    struct Options {
        /// Whether a user's annotation, such as RECORD_USER_SCOPE, begins and ends inside the same
        /// range. If not, it becomes an asynchronous span.
        bool annotations_nest = true;
    };

    /// Throws std::logic_error if another exists.
    TorchObserver() : TorchObserver{Options{}} {}
    explicit TorchObserver(Options options);
    ~TorchObserver();

    TorchObserver(const TorchObserver&) = delete;
    TorchObserver& operator=(const TorchObserver&) = delete;

private:
    std::uint64_t callback_;
};

}  // namespace tare
