#pragma once

#include <atomic>
#include <deque>
#include <thread>

#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {

/// The shipped push and pop, while every other CPU records the same workload without a pause.
class CrowdedSubject final : public RecorderSubject, RefillObserver {
public:
    CrowdedSubject();
    ~CrowdedSubject() override;

    void set_workload_factory(const std::function<Workload()>& make_workload) override;
    void prepare() override;
    void start(RefillObserver* observer) override;
    void stop() override;
    /// Throws std::runtime_error unless all the other threads recorded too.
    [[nodiscard]] Recorded inspect() const override;

private:
    /// The workers rest between this row's samples, or they would crowd the other rows' too.
    enum class Order : std::uint8_t { rest, work, exit };

    struct alignas(64) Worker {
        std::atomic<std::uint64_t> iterations{0};
        std::atomic<bool> is_busy{false};
        std::uint64_t at_start = 0;
        std::jthread thread;
    };

    void give(Order order);
    void wait_for_iterations() const;
    void note_iterations();

    // The harness is told of the measuring thread's refills only.
    void refill_begins() noexcept override;
    void refill_ends(std::size_t bytes) noexcept override;

    std::thread::id measuring_ = std::this_thread::get_id();
    RefillObserver* observer_ = nullptr;
    alignas(64) std::atomic<Order> order_{Order::rest};
    std::deque<Worker> workers_;
};

}  // namespace tare::harness
