#pragma once

#include "harness/measure/machine.hpp"
#include "harness/measure/recorder_subject.hpp"

namespace tare::harness {

/// The shipped push and pop in sampling mode.
class SamplingSubject final : public RecorderSubject {
public:
    enum class Sampler : std::uint8_t {
        on_another_core,  ///< If there is one.
        on_this_core,
        absent,  ///< To show what the counting alone costs.
    };

    explicit SamplingSubject(Sampler sampler = Sampler::on_another_core)
        : RecorderSubject{&scenarios::iterate<scenarios::PushPopProbe>, detail::shipped_channel,
                          detail::shipped_setup({.mode = sampling_mode()}, "")},
          sampler_{sampler} {}

    [[nodiscard]] bool grows_by_blocks() const override { return false; }
    [[nodiscard]] bool times_every_range() const override { return false; }

    void start(RefillObserver* observer) override {
        start_threads(sampler_ == Sampler::on_this_core, [&] { RecorderSubject::start(observer); });
        if (sampler_ == Sampler::absent) {
            std::unique_ptr<detail::CallTreeSampler> stopped;
            const std::lock_guard lock{detail::session_mutex};
            stopped.swap(detail::shipped_channel.session->sampler);
        }
    }

private:
    Sampler sampler_;
};

}  // namespace tare::harness
