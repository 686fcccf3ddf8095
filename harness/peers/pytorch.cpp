// PyTorch's Kineto profiler on the CPU, driven as torch.profiler drives it.

#include <ATen/ops/ones.h>
#include <ATen/record_function.h>
#include <torch/csrc/autograd/profiler_kineto.h>

#include <algorithm>

#include "harness/peers/peer_suite.hpp"
#include "scenarios/probes.hpp"

namespace tare::harness {
namespace {

namespace kineto = torch::autograd::profiler;
namespace impl = torch::profiler::impl;

/// Made once, so that no row pays for boxing them.
std::vector<c10::IValue> inputs;

struct PytorchProbe : scenarios::WithoutLinks {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        RECORD_FUNCTION(name.text(),
                        c10::ArrayRef<const c10::IValue>(inputs.data(), inputs.size()));
        body();
    }
};

class PytorchSubject final : public Subject {
public:
    explicit PytorchSubject(bool with_shapes)
        : Subject{&scenarios::iterate<PytorchProbe>}, with_shapes_{with_shapes} {
        inputs = {at::ones({8, 50}), at::ones({1, 50})};
    }

    [[nodiscard]] bool records() const override { return true; }
    /// Its blocks hold a few hundred events, so any sample has many.
    [[nodiscard]] bool grows_by_blocks() const override { return false; }

    void start(RefillObserver* /*observer*/) override {
        const impl::ProfilerConfig config{impl::ProfilerState::KINETO, with_shapes_};
        kineto::prepareProfiler(config, {impl::ActivityType::CPU});
        kineto::enableProfiler(config, {impl::ActivityType::CPU});
    }
    void stop() override { result_ = kineto::disableProfiler(); }
    [[nodiscard]] Recorded inspect() const override {
        const auto is_whole = [&](const kineto::KinetoEvent& event) {
            return event.name().starts_with("aten::") &&
                   (!with_shapes_ || event.shapes().size() == inputs.size());
        };
        return {static_cast<std::uint64_t>(std::ranges::count_if(result_->events(), is_whole))};
    }
    void release() override { result_.reset(); }

    void save(const std::filesystem::path& path) const { result_->save(path); }

private:
    bool with_shapes_;
    std::unique_ptr<kineto::ProfilerResult> result_;
};

}  // namespace
}  // namespace tare::harness

// NOLINTNEXTLINE(bugprone-exception-escape): the process of a job fails by it.
int main(int argc, char** argv) {
    using namespace tare::harness;
    const auto stop_and_save = [](Subject& subject, const std::filesystem::path& path) {
        subject.stop();
        dynamic_cast<PytorchSubject&>(subject).save(path);
    };
    // To stop after ten million ranges would take it about 15 GB.
    return run_peer(argc, argv,
                    {"pytorch", 240, [] { return std::make_unique<PytorchSubject>(false); },
                     &tare::scenarios::iterate<PytorchProbe>, &single_ranges<PytorchProbe>,
                     [] { return std::make_unique<PytorchSubject>(true); }, stop_and_save, false});
}
