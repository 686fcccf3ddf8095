#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "scenarios/jit/interpreter.hpp"
#include "scenarios/nets/executor.hpp"

namespace tare::scenarios {

/// A range around some work, and then around the pieces inside it.
struct Piece {
    Name name;
    /// Takes the result of the piece before.
    std::uint64_t (*work)(std::uint64_t value, std::size_t size);
    std::size_t size;
    std::vector<Piece> inside{};
};

/// One model with its inputs. Every iteration does the same work and gets the same result.
struct Workload {
    /// With no `function`, `net` or `pieces`, an iteration is `bare_range_count` empty ranges.
    std::optional<jit::Function> function{};
    static constexpr std::size_t bare_range_count = 100;
    Name bare_name{"aten::empty"};
    /// The empty ranges' inputs, for a probe that records inputs.
    std::array<jit::Tensor, 2> bare_inputs{};

    std::shared_ptr<nets::Executor> net{};
    /// Where the net leaves its output.
    std::shared_ptr<const jit::Tensor> net_output{};

    std::vector<Piece> pieces{};
    /// The result of the latest piece.
    std::uint64_t carried = 1;

    /// A user's workload, which has ranges of its own and takes no probe.
    std::function<void()> own_iteration{};
    double own_ranges = 0;  ///< The mean number in one iteration.
    /// Unlike a user's, it always has `own_ranges`, and only in a loop that observes its runtime.
    bool takes_observer = false;

    jit::Stack arguments{};
    /// The model's weights, which the function holds as constants.
    std::vector<jit::Tensor> weights{};
    /// Whether an iteration goes on to the gradient of the first output, for every weight.
    bool runs_backward = false;

    /// The tuple that the latest iteration returned.
    jit::Value result{};

    [[nodiscard]] const jit::Tensor& output(std::size_t index) const;
    /// Stores an iteration's result, and clears the previous iteration's gradients.
    void keep(jit::Value&& latest);
    /// Every number that the latest iteration computed: the outputs, then the gradients.
    [[nodiscard]] std::vector<float> computed() const;
};

/// Runs one iteration and counts the ranges of its probe, with no profiler involved.
std::size_t count_ranges(Workload& workload);

/// For a probe that samples iterations.
template <class Probe>
[[gnu::always_inline]] inline void start_iteration() {
    if constexpr (requires { Probe::start_iteration(); }) {
        Probe::start_iteration();
    }
}

template <class Probe>
void run_net(Workload& workload, std::size_t iterations) {
    const nets::Executor::Around around = [](nets::Launch& launch) {
        if constexpr (requires { Probe::launch(launch); }) {
            Probe::launch(launch);
        } else {
            Probe{}.range(launch.name, [&] { launch(); });
        }
    };
    for (; iterations > 0; --iterations) {
        start_iteration<Probe>();
        workload.net->run(around);
    }
    workload.keep(jit::tuple_value({*workload.net_output}));
}

template <class Probe>
[[gnu::noinline]] void bare_ranges(const Workload& workload, std::size_t iterations) {
    for (; iterations > 0; --iterations) {
        start_iteration<Probe>();
        Probe probe;
        // Unrolled, because a one-cycle loop runs at half speed at some addresses. It would also
        // flatter: its time hides behind the clock reads, and would be subtracted all the same.
        // The inner loop goes whole, since GCC unrolls in part only those that are small.
        for (std::size_t tens = Workload::bare_range_count / 10; tens > 0; --tens) {
#pragma GCC unroll 10
            for (std::size_t left = 10; left > 0; --left) {
                probe.range(workload.bare_name, [&] {
                    if constexpr (jit::TakesInputs<Probe>) {
                        Probe::inputs(workload.bare_inputs[0], workload.bare_inputs[1]);
                    }
                    // As with real work, the compiler must assume that the body changed memory.
                    __asm__ volatile("" ::: "memory");
                });
            }
        }
    }
}

template <class Probe>
[[gnu::noinline]] std::uint64_t run_pieces(const std::vector<Piece>& pieces, std::uint64_t value) {
    Probe probe;
    for (const Piece& piece : pieces) {
        probe.range(piece.name, [&] {
            value = piece.work(value, piece.size);
            if (!piece.inside.empty()) {
                value = run_pieces<Probe>(piece.inside, value);
            }
        });
    }
    return value;
}

template <class Probe, jit::ArgumentCheck fits = jit::fits_by_reference>
[[gnu::noinline]] void iterate(Workload& workload, std::size_t iterations) {
    if (!workload.pieces.empty()) {
        for (; iterations > 0; --iterations) {
            workload.carried = run_pieces<Probe>(workload.pieces, workload.carried);
        }
        return;
    }
    if (!workload.function) {
        workload.net ? run_net<Probe>(workload, iterations)
                     : bare_ranges<Probe>(workload, iterations);
        return;
    }
    const jit::Function& function = *workload.function;
    for (std::size_t i = 0; i < iterations; ++i) {
        start_iteration<Probe>();
        workload.keep(jit::run<Probe>(function, workload.arguments, {}, fits));
        if (workload.runs_backward) {
            jit::backward<Probe>(workload.output(0));
        }
    }
}

}  // namespace tare::scenarios
