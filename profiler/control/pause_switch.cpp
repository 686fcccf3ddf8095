#include "profiler/control/pause_switch.hpp"

#include <atomic>
#include <exception>

#include "profiler/formats/packer.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {

using native::Activity;

void PauseSwitch::start(Epoch session_id, native::RemoteSwitch& remote,
                        bool starts_paused) noexcept {
    const std::lock_guard lock{mutex_};
    session_id_ = session_id;
    const Activity wanted = std::atomic_ref{remote.wanted}.load();
    set(wanted == Activity::unknown && starts_paused ? Activity::paused : wanted, remote, true);
}

void PauseSwitch::follow(native::RemoteSwitch& remote) noexcept {
    if (const std::lock_guard lock{mutex_}; session_id_ != off) {
        set(std::atomic_ref{remote.wanted}.load(), remote, false);
    }
}

void PauseSwitch::set(Activity wanted, native::RemoteSwitch& remote, bool is_from_start) noexcept {
    const auto is_paused = [this] { return switches_.size() % 2 == 1; };
    try {
        if (wanted == (is_paused() ? Activity::recording : Activity::paused)) {
            switches_.reserve(switches_.size() + 1);  // Nothing may allocate under the lock.
            change_if_running(channel_, session_id_, [&](Session& session) {
                // No event of the time between two pauses may seem to lie in either.
                if (!is_paused()) {
                    pause_session(channel_);
                }
                const Anchor now = session.steady_clock.follow(take_anchor(session.setup.clock, 2));
                if (is_paused()) {
                    resume_session(channel_);
                }
                switches_.push_back(is_from_start ? session.start.ticks : now.ticks);
            });
            native::Packer packer;
            packer(switches_);
            note_.write(packer.bytes());
        }
    } catch (const std::exception&) {
        return;  // The request stays unanswered until the next look.
    }
    std::atomic_ref{remote.actual}.store(is_paused() ? Activity::paused : Activity::recording);
}

void PauseSwitch::write_again() noexcept {
    const std::lock_guard lock{mutex_};
    note_.forget_slots();
    note_.copy_to_slot();
}

std::vector<Ticks> PauseSwitch::switches() const {
    const std::lock_guard lock{mutex_};
    return switches_;
}

std::string PauseSwitch::chunk() const {
    const std::lock_guard lock{mutex_};
    return std::string{note_.chunk()};
}

}  // namespace tare::detail
