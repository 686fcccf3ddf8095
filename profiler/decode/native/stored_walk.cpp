#include "profiler/decode/native/stored_walk.hpp"

#include <algorithm>

#include <tare/strategies/names/interned.hpp>

#include "profiler/decode/layer.hpp"
#include "profiler/decode/native/block_packing.hpp"
#include "profiler/decode/nvtx_label.hpp"
#include "profiler/decode/nvtx_message.hpp"

namespace tare::detail::native {
namespace {

/// Gives each span a name that lasts as long as the trace, and an id among the trace's. Also reads
/// what the NVTX collector records beyond names and times.
class StoredNameDecoder final : public LayerDecoder {
public:
    StoredNameDecoder(const Timeline& timeline, NameEncoding encoding, SharedNames& texts)
        : timeline_{timeline}, encoding_{encoding}, texts_{texts} {}

    void span_begins(Span& span, const Word* name) override {
        if (encoding_ == NameEncoding::nvtx_message) {
            const SplitLabel label{span.name};
            const NameId domain = MessageNames::domain_of(name);
            label.describe(span, domain != 0 ? interned_text(domain) : "");
            span.name = label.name;
        }
        if (span.name_id == 0) {
            const Name kept = keep(span.name);
            span.name = kept.text;
            span.name_id = kept.id;
            return;
        }
        if (span.name_id >= interned_.size() || interned_[span.name_id].id == 0) [[unlikely]] {
            interned_.resize(std::max<std::size_t>(interned_.size(), span.name_id + 1));
            interned_[span.name_id] = keep(span.name);
        }
        span.name_id = interned_[span.name_id].id;
    }

    void attach(Span& range, Attachment type, const Word* payload) override {
        if (type == Attachment::popped_early) {
            range.ended_early = true;
            range.end_ns = timeline_.nanoseconds(PoppedEarlyPayload::decode(payload));
        }
    }

private:
    struct Name {
        std::string_view text;
        NameId id = 0;
    };

    Name keep(std::string_view text) {
        const std::lock_guard lock{texts_.mutex};
        const NameId id = texts_.texts.id_of(text);
        return {texts_.texts[id], id};
    }

    const Timeline& timeline_;
    NameEncoding encoding_;
    SharedNames& texts_;
    std::vector<Name> interned_;  ///< By this process's id.
};

}  // namespace

StoredWalk::StoredWalk(const StoredRecording& recording, std::uint32_t version, SharedNames& texts,
                       AsyncPairs& async_pairs,
                       std::function<std::string_view(std::uint64_t offset)> read_chunk)
    : recording_{recording},
      read_chunk_{std::move(read_chunk)},
      async_pairs_{async_pairs},
      progress_{recording.progress.value_or(Progress{})},
      timeline_{progress_.start, progress_.now},
      layer_{std::make_unique<StoredNameDecoder>(timeline_, progress_.name_encoding, texts)},
      walk_{setup_, timeline_, static_cast<int>(std::max<std::int64_t>(0, progress_.rank)), *this,
            layer_.get()},
      checker_{recording.names, progress_.name_encoding, version} {
    setup_ = progress_.name_encoding == NameEncoding::nvtx_message
                 ? with_names<MessageNames>(setup_)
                 : with_names<InternedNames>(setup_);
}

void StoredWalk::begin(std::uint64_t id, Span span, std::shared_ptr<const ThreadInfo> thread) {
    has_put_halves_off_ = puts_halves_off_;
    if (!puts_halves_off_) {
        async_pairs_.begin(id, std::move(span), std::move(thread));
    }
}

void StoredWalk::end(std::uint64_t id, std::int64_t end_ns) {
    has_put_halves_off_ = puts_halves_off_;
    if (!puts_halves_off_) {
        async_pairs_.end(id, end_ns);
    }
}

bool StoredWalk::unpack(const StoredBlock& block) {
    if (block.is_copy) {
        unpack_block(recording_.copies[block.place], words_);
        return true;
    }
    try {
        unpack_block(read_chunk_(block.place), words_);
        const std::size_t words = words_.size();
        const bool is_whole = checker_.keep_whole_events(words_) == words;
        return timeline_.can_place(checker_.last_tick()) ? is_whole : throw Damage{};
    } catch (const Damage&) {
        words_.clear();
        return false;
    }
}

bool StoredWalk::read(const StoredThread& blocks, const std::shared_ptr<const ThreadInfo>& thread,
                      Walker& walker) {
    for (const StoredBlock& block : blocks.blocks) {
        const bool is_whole = unpack(block);
        constexpr std::size_t most_waiting_halves = 20'000;
        puts_halves_off_ = async_pairs_.waiting() > most_waiting_halves;
        walker.read(words_);
        if (std::exchange(has_put_halves_off_, false)) {
            blocks_with_halves_.push_back({load_words<Ticks>(&words_[1]), &block, thread});
        }
        if (!is_whole) {
            return false;
        }
    }
    return true;
}

bool StoredWalk::read(std::span<const Word> block, const Progress& progress, Walker& walker) {
    timeline_ = {progress.start, progress.now};
    words_.assign(block.begin(), block.end());
    checker_.forget_last_tick();
    const bool is_whole = checker_.keep_whole_events(words_) == block.size();
    if (!timeline_.can_place(checker_.last_tick())) {
        return false;
    }
    walker.read(words_);
    return is_whole;
}

void StoredWalk::give_remaining_halves() {
    struct : TraceVisitor {
        [[nodiscard]] bool wants_inputs() const override { return false; }
    } no_one;
    Walk again{setup_, timeline_, walk_.process_rank, async_pairs_, layer_.get()};
    std::ranges::stable_sort(blocks_with_halves_, {}, &BlockWithHalves::opening);
    for (const auto& [opening, block, thread] : blocks_with_halves_) {
        unpack(*block);
        Walker{again, thread, no_one, {}, 0}.read(words_);
    }
}

}  // namespace tare::detail::native
