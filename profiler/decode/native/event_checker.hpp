#pragma once

#include <span>
#include <vector>

#include "profiler/decode/native/stored_names.hpp"
#include "profiler/record/events.hpp"

namespace tare::detail::native {

/// Checks events that a kill may have torn, or anything may have damaged, and gives their names the
/// ids of this process. The walker can then trust them as it does its own.
class EventChecker {
public:
    /// `version` is that of the file.
    EventChecker(const StoredNames& names, NameEncoding encoding, std::uint32_t version)
        : names_{names}, encoding_{encoding}, version_{version} {}

    /// Keeps only the whole events, in today's encoding. Returns how many of the words those were.
    std::size_t keep_whole_events(std::vector<Word>& words);

    /// Of all the events so far.
    [[nodiscard]] Ticks last_tick() const { return last_tick_; }
    void forget_last_tick() { last_tick_ = 0; }

private:
    std::span<Word> take(std::size_t words);
    /// A word that has been written.
    Word& take_word();
    void check_name();
    void check_inputs(std::size_t words);
    void check_kernel_call(std::span<Word> payload) const;
    /// Checks what only its kind knows of a payload that has no name, text or inputs.
    void check_contents(Kind kind, Word value, std::span<Word> payload);
    void check_event();
    /// The fast path for ends and interned beginnings, which are nearly all events.
    void check_plain_events();

    const StoredNames& names_;
    NameEncoding encoding_;
    std::uint32_t version_;
    std::span<Word> rest_;
    EventTime time_;
    Ticks last_tick_ = 0;
};

}  // namespace tare::detail::native
