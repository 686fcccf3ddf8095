#include "profiler/control/stream_writing.hpp"

#include <unistd.h>

#include <cstring>

#include <fmt/format.h>

#include "profiler/base/warn.hpp"
#include "profiler/decode/recorded_trace.hpp"
#include "profiler/record/rank.hpp"

namespace tare::detail {
namespace {

namespace fs = std::filesystem;

/// A link stays a link.
std::array<fs::path, 2> resolved(std::array<fs::path, 2> names) {
    for (fs::path& name : names) {
        name = weakly_canonical(absolute(name));
    }
    return names;
}

native::LiveHeader header_for(const SessionProgress& progress, const Setup& setup,
                              const StreamOptions& options) {
    native::LiveHeader header{};
    header.name_encoding = options.name_encoding;
    header.keeps_newest = setup.keeps_newest ? 1 : 0;
    header.start = progress.start;
    return header;
}

/// A flight recorder's prologues take slots beyond its limit.
std::size_t slots_for(const Setup& setup) {
    const std::size_t slots = setup.memory_limit / LiveFile::slot_bytes;
    return setup.keeps_newest ? slots + slots / 8 + 2 : slots;
}

}  // namespace

TraceStream::Writing::Writing(const TraceStream& stream)
    : stream_{stream},
      names_{resolved(stream.options_.names())},
      at_start_{progress_of(stream.channel_, stream.epoch_).value_or(SessionProgress{})},
      file_{names_[0], slots_for(stream.setup_),
            header_for(at_start_, stream.setup_, stream.options_)} {
    const ThreadInfo process{.process = static_cast<std::uint32_t>(getpid()),
                             .name = "",
                             .process_name = stream.options_.process_name};
    try {
        encoder_ =
            std::make_unique<BlockEncoder>(stream.setup_, process, stream.options_.layer.get());
        add_facts_chunk();
        native::append_chunk(chunks_, native::ChunkType::thread, native::process_lane, process);
        if (const int error = file_.append(std::exchange(chunks_, {}))) {
            throw std::system_error{error, std::generic_category(),
                                    names_[0].string() + ": cannot be written"};
        }
        follow(progress_of(stream.channel_, stream.epoch_).value_or(at_start_));
        thread_.start("tare stream", [this] { return std::chrono::milliseconds{poll() ? 0 : 5}; });
    } catch (...) {
        file_.close(false);
        throw;
    }
}

void TraceStream::Writing::publish() noexcept {
    if (path_ == nullptr) {
        path_ = file_.publish(names_[0].c_str(), names_[1].c_str());
        naming_error_ = path_ == nullptr ? errno : 0;
    }
}

void TraceStream::Writing::warn_once(const std::string& message) {
    if (!std::exchange(has_warned_, true)) {
        const char* const path = path_;
        warn(fmt::format("{}: {}", path != nullptr ? path : names_[0].c_str(), message));
    }
}

void TraceStream::Writing::add_facts_chunk() {
    TraceFacts facts = facts_of(stream_.setup_);
    facts.start_unix_ns = at_start_.start_unix_ns;
    facts.add_calibration(encoder_->walk().calibration());
    native::append_chunk(chunks_, native::ChunkType::facts, 0, facts);
}

void TraceStream::Writing::follow(const SessionProgress& progress) {
    const std::optional<int> rank = known_rank();
    if (encoder_) {
        encoder_->set_timeline({progress.start, progress.now});
        encoder_->set_rank(rank);
    }
    file_.note({progress.now, progress.losses, progress.stray_ends + written_unmatched_ends_, 0,
                rank.value_or(-1)});
}

bool TraceStream::Writing::append_chunks() {
    if (const int error = chunks_.empty() ? 0 : file_.append(chunks_)) {
        warn_once(
            fmt::format("cannot be written: {}. Ranges that find no room are dropped, and counted.",
                        std::strerror(error)));
        return false;
    }
    chunks_.clear();
    written_unmatched_ends_ = encoder_ ? encoder_->walk().unmatched_ends : 0;
    return true;
}

bool TraceStream::Writing::write_sealed_blocks() {
    // Few enough that their chunks stay in the cache.
    constexpr std::size_t most_blocks = 32;
    const bool takes_more = encoder_ && unwritten_.size() == 0 && !stream_.setup_.keeps_newest;
    const std::optional<SessionProgress> progress = take_sealed_blocks(
        stream_.channel_, stream_.epoch_, takes_more ? most_blocks : 0, unwritten_);
    if (!progress) {
        return false;
    }
    follow(*progress);
    if (takes_more) {
        for (Block* block = unwritten_.first(); block != nullptr; block = block->next) {
            encoder_->add({block, block->events(), block->thread});
        }
        encoder_->move_chunks_to(chunks_);
        if (unwritten_.size() > 0) {
            add_facts_chunk();
        }
    }
    if (!encoder_ || unwritten_.size() == 0 || !append_chunks()) {
        return false;
    }
    const std::size_t bytes = unwritten_.bytes();
    const bool may_have_more = unwritten_.size() == most_blocks;
    unwritten_.clear();
    give_back_room(stream_.channel_, stream_.epoch_, bytes);
    return may_have_more;
}

bool TraceStream::Writing::poll() noexcept {
    try {
        if (file_.take_failure()) {
            warn_once(
                "the disk has no room for more. Ranges that find none are dropped, and counted.");
        }
        return write_sealed_blocks();
    } catch (const std::exception& error) {
        // The encoder is part-way through a block. The slots keep what the chunks lack.
        encoder_.reset();
        if (!std::exchange(has_warned_, true)) {
            warn(error.what());
        }
        return false;
    }
}

StreamOutcome TraceStream::Writing::finish(const std::shared_ptr<const RecordedBlocks>& rest) {
    publish();
    const char* const path = path_;
    if (path == nullptr) {
        file_.close(false);
        throw std::system_error{naming_error_, std::generic_category(),
                                names_[0].string() + ": cannot be written"};
    }
    follow(rest->progress);
    bool is_complete = false;
    if (stream_.setup_.keeps_newest) {
        make_trace(std::make_shared<RecordedTrace>(rest, stream_.options_.layer)).save(path);
    } else if (encoder_) {
        constexpr std::size_t most_waiting_bytes = std::size_t{1} << 20;
        is_complete = append_chunks();
        for (std::size_t waiting = 0; const Piece& piece : rest->pieces) {
            encoder_->add(piece);
            waiting += piece.events.size_bytes();
            if (is_complete && waiting >= most_waiting_bytes) {
                waiting = 0;
                encoder_->move_chunks_to(chunks_);
                is_complete = append_chunks();
            }
        }
        encoder_->finish(chunks_);
        TraceFacts facts = facts_of(*rest);
        encoder_->walk().add_to(facts);
        native::append_chunk(chunks_, native::ChunkType::last_facts, 0, facts);
        is_complete = is_complete && append_chunks();
    }
    file_.close(is_complete);
    const std::uint64_t ranges = encoder_ ? encoder_->ended_ranges() : 0;
    encoder_.reset();
    return {path, ranges, rest->progress.losses.ranges, has_warned_};
}

}  // namespace tare::detail
