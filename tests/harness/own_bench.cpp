// A tare::Bench with the workloads and the clock that a user might give it.

#include <ctime>
#include <future>
#include <thread>

#include <tare/bench.hpp>
#include <tare/tare.hpp>

namespace {

struct SecondsClock {
    static constexpr std::string_view name = "seconds";
    static constexpr bool counts_nanoseconds = true;

    static std::uint64_t now() noexcept {
        return static_cast<std::uint64_t>(std::time(nullptr)) * 1'000'000'000;
    }
};

/// A thread that records at once, and exits only when it is destroyed.
class Worker {
public:
    Worker() { recorded_.get_future().wait(); }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() { may_exit_.set_value(); }

private:
    std::promise<void> recorded_;
    std::promise<void> may_exit_;
    std::jthread thread_{[this] {
        {
            TARE_RANGE("work");
        }
        recorded_.set_value();
        may_exit_.get_future().wait();
    }};
};

}  // namespace

int main(int argc, char** argv) {
    tare::Bench bench;
    bench.add_strategy<SecondsClock>();
    bench.add_workload("collected", [calls = 0]() mutable {
        for (int range = ++calls % 4 == 0 ? 11 : 10; range > 0; --range) {
            TARE_RANGE("step");
        }
    });
    // Each call ends the last call's thread, whether or not that was in the same turn.
    std::unique_ptr<Worker> worker;
    bench.add_workload("handed_on", [&] { worker = std::make_unique<Worker>(); });
    return bench.run(argc, argv);
}
