// The end of a stream: completing its file, reading it, and converting it to the format asked for.

#include <fcntl.h>

#include <exception>
#include <stdexcept>

#include <fmt/format.h>

#include "profiler/base/fault_guard.hpp"
#include "profiler/base/own_descriptors.hpp"
#include "profiler/base/warn.hpp"
#include "profiler/control/stream_writing.hpp"
#include "profiler/decode/native/native_reader.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {

Trace TraceStream::Writing::read() {
    note_now();
    std::unique_lock lock{packing_};
    InputFile file{file_.name().file};
    lock.unlock();
    return make_trace(open_native_trace(std::move(file)));
}

void TraceStream::Writing::convert() {
    const TakenName& name = file_.name();
    try {
        // A program that may no longer write the file may still read it.
        InputFile file = file_.descriptor() >= 0
                             ? InputFile{Descriptor{fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0)}}
                             : InputFile{name.file};
        make_trace(open_native_trace(std::move(file))).save(name.name);
    } catch (const std::exception& error) {
        throw std::runtime_error{
            fmt::format("{} could not be made from {}, which has the recording: {}",
                        name.name.filename().string(), name.file.string(), error.what())};
    }
    file_.remove();
}

StreamOutcome TraceStream::Writing::complete(const RecordedBlocks& rest) {
    const auto progress = [&] { return with_drops(progress_for(rest.progress)); };
    renew_fault_guard();
    const bool is_sound = file_.descriptor() >= 0 && mend();
    follow_rank(true);
    const TakenName& name = file_.name();
    if (!stream_.has_events_ && !(stream_.options_.keeps_empty_file && name.name == wanted_name_)) {
        slots_.detach();
        file_.remove();
        return {};
    }
    // First, in case the chunks cannot be completed. A reader then takes the slots too.
    native::Progress last = progress_for(rest.progress);
    last.has_ended = 1;
    note(last);
    if (is_sound && queue_.write_rest(rest, progress)) {
        file_.finish();
    } else if (condition_ == LiveFile::Condition::failed) {
        file_.end_after_failure(stream_.dropped_);
    }
    if (name.file != name.name && condition_ != LiveFile::Condition::overwritten) {
        convert();
    }
    return {name.name, queue_.packed_ranges(), progress().losses.ranges};
}

StreamOutcome TraceStream::Writing::finish() {
    watcher_.stop();
    packer_.stop();
    warn_of_trouble();
    renew_fault_guard();
    const std::shared_ptr<const RecordedBlocks> rest =
        stop_session(stream_.channel_, stream_.epoch_);
    StreamOutcome outcome;
    std::exception_ptr failure;
    const std::function<void()> job = [&] {
        if (const int error = is_kept_.exchange(false) ? 0 : file_.open()) {
            slots_.failure = error;
        }
        try {
            outcome = complete(*rest);
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
        file_.close();
    };
    is_kept_ ? keeper_.run(job) : run_with_own_descriptors(job);
    keeper_.stop();
    names_.stop();
    const bool has_said_why = failure || warn_of_trouble();
    slots_.detach();
    slots_.finish_round(false);
    file_.unlock();
    if (failure) {
        std::rethrow_exception(failure);
    }
    if (!has_said_why && outcome.dropped_ranges > 0) {
        warn_unless_redirected(fmt::format(
            "{} lacks {} ranges. {} Raise TARE_MEMORY_LIMIT to keep more.", outcome.path.string(),
            outcome.dropped_ranges,
            stream_.setup_.keeps_newest ? "It has only the newest." : "The writer fell behind."));
    }
    return outcome;
}

}  // namespace tare::detail
