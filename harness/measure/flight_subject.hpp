#pragma once

#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {

/// The shipped push and pop, in a flight recorder that is full before a sample begins. Filling it
/// is not timed, and so neither is its start.
class FullFlightRecorder final : public RecorderSubject, RefillObserver {
public:
    explicit FullFlightRecorder(std::size_t memory_limit);

    /// A block is skimmed only once it is full, so a sample must fill one.
    [[nodiscard]] std::size_t least_bytes() const override { return detail::block_bytes; }
    void prepare() override;
    void start(RefillObserver* observer) override { observer_ = observer; }
    /// The sample's ranges, whether they were kept or discarded for newer ones.
    [[nodiscard]] Recorded inspect() const override;

private:
    void refill_begins() noexcept override;
    void refill_ends(std::size_t bytes) noexcept override;

    RefillObserver* observer_ = nullptr;
    std::size_t taken_bytes_ = 0;
    std::uint64_t filling_ranges_ = 0;
};

}  // namespace tare::harness
