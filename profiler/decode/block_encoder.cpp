#include "profiler/decode/block_encoder.hpp"

#include <algorithm>
#include <utility>

namespace tare::detail {

BlockEncoder::BlockEncoder(const Setup& setup, ThreadInfo process, const Layer* layer)
    : process_{std::move(process)},
      layer_{layer != nullptr ? layer->make_decoder(timeline_, async_) : nullptr},
      walk_{setup, timeline_, 0, *this, layer_.get()} {}

void BlockEncoder::set_rank(std::optional<int> rank) {
    walk_.process_rank = rank.value_or(0);
    process_.rank = rank ? std::to_string(*rank) : "";
}

void BlockEncoder::begin(std::uint64_t id, Span span, std::shared_ptr<const ThreadInfo> thread) {
    async_.add_async_begin(id, span, thread->number);
}

ThreadInfo BlockEncoder::info_of(const Lane& lane) const {
    ThreadInfo info = process_;
    info.number = lane.thread.number;
    info.name = lane.thread.name.data();
    if (layer_ != nullptr) {
        layer_->thread_begins(info);
    }
    return info;
}

void BlockEncoder::add(const Piece& piece) {
    Lane& lane = lanes_[piece.thread.number];
    lane.thread = piece.thread;
    Walker& walker =
        lane.walker ? *lane.walker : lane.walker.emplace(walk_, info_of(lane), lane.encoder);
    walker.read(piece.events);
    lane.blocks = piece.block->sequence + 1;
    lane.has_exited = piece.block->is_last;
    changed_lanes_.push_back(piece.thread.number);
}

void BlockEncoder::move_chunks_to(std::string& out) {
    std::ranges::sort(changed_lanes_);
    changed_lanes_.erase(std::ranges::unique(changed_lanes_).begin(), changed_lanes_.end());
    // A busy lane would otherwise fault in new memory for every chunk.
    for (const std::uint32_t number : lanes_with_memory_) {
        if (const auto lane = lanes_.find(number);
            lane != lanes_.end() && !std::ranges::binary_search(changed_lanes_, number)) {
            lane->second.encoder.free_records();
        }
    }
    lanes_with_memory_ = std::exchange(changed_lanes_, {});
    for (const std::uint32_t number : lanes_with_memory_) {
        Lane& lane = lanes_[number];
        if (ThreadInfo info = info_of(lane); info != lane.written) {
            native::append_chunk(out, native::ChunkType::thread, number,
                                 lane.written = std::move(info));
        }
        if (lane.walker) {
            lane.encoder.note_open_ranges(lane.walker->open_ranges());
        }
        lane.encoder.move_chunk_to(out, number, lane.blocks);
        ended_ranges_ += lane.encoder.ended_ranges() -
                         std::exchange(lane.counted_ranges, lane.encoder.ended_ranges());
        // A reader ends the ranges that it left open.
        if (lane.has_exited) {
            lanes_.erase(number);
        }
    }
    if (async_.waiting_bytes() > 0) {
        async_.move_chunk_to(out, native::async_lane, 0);
    }
}

void BlockEncoder::finish(std::string& out) {
    for (auto& [number, lane] : lanes_) {
        if (lane.walker) {
            lane.walker->finish(timeline_.duration_ns());
        }
        changed_lanes_.push_back(number);
    }
    move_chunks_to(out);
}

}  // namespace tare::detail
