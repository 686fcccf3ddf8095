#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "profiler/model/call_tallier.hpp"
#include "profiler/model/trace_source.hpp"

/// The layout of a `.tare` file, which native.md specifies.
namespace tare::detail::native {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::array<char, 8> magic{'\x89', 't', 'a', 'r', 'e', '\r', '\n', '\x1A'};
inline constexpr std::uint32_t format_version = 4;

struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
};
inline constexpr std::uint64_t to_the_end = std::numeric_limits<std::uint64_t>::max();

template <std::size_t room>
struct HeaderWithRoom {
    std::array<char, 8> mark = magic;
    std::uint32_t version = format_version;
    /// 1 while a program records into the file. It stays 1 if the program is killed.
    std::uint32_t is_live = 0;
    /// One after the other, these hold the chunks. They end before one whose offset is 0.
    std::array<Extent, room> extents{};
};

/// The header of a file with one extent. Versions 1 and 2 had at most two, and no terminator.
using FileHeader = HeaderWithRoom<2>;
static_assert(sizeof(FileHeader) == 48);
inline constexpr std::size_t most_extents = 128;
using LongFileHeader = HeaderWithRoom<most_extents>;

// NOLINTNEXTLINE(performance-enum-size): its size in the file
enum class ChunkType : std::uint32_t {
    events,
    thread,
    facts,
    last_facts,
    // A running program writes these in place of events and last facts.
    block,
    prologue,
    names,
    call_tree,
    progress,
    // Notes: of each type only the one with the highest sequence counts, in a chunk or in a slot.
    pauses,
    checkpoint,
};

struct ChunkHeader {
    std::uint32_t checksum;  ///< The CRC-32 of the rest of this header and the payload.
    std::uint32_t bytes;     ///< Of the payload.
    ChunkType type;
    std::uint32_t lane;
    /// A block's place among its thread's, or a note's among its type's. For records, the number of
    /// the checkpoint from which they count; up to version 2, how many blocks they held so far.
    std::uint32_t sequence;
};
inline constexpr std::uint32_t most_chunk_bytes = std::uint32_t{64} << 20;

/// The lane whose thread chunk holds what all of a recording's threads share.
inline constexpr std::uint32_t process_lane = 0;
/// Up to version 2, the lane of the halves of a recording's asynchronous spans.
inline constexpr std::uint32_t async_lane = std::numeric_limits<std::uint32_t>::max();

/// The records that are neither a plain beginning nor a plain end.
enum class Record : std::uint8_t {
    set_time,
    forget_names,
    mark,
    whole_end,
    open_range,
    flow,
    async_span,
    async_begin,
    async_end,
    counter,
    viewer_event,
    function_sample,
    call_totals,
};
inline constexpr auto last_known_record = static_cast<std::uint64_t>(Record::call_totals);

// The low bits of a record's first number. The time since the record before lies above them.
inline constexpr std::uint64_t is_no_plain_end = 1;   ///< One bit.
inline constexpr std::uint64_t has_new_overhead = 2;  ///< Of a plain end's two.

// The code of a name, in a record.
inline constexpr std::uint64_t is_no_beginning = 0;
inline constexpr std::uint64_t is_new_name = 1;
inline constexpr std::uint64_t first_known_name = 2;

// Each of these lists a type's fields for a Packer or an Unpacker. These first types are tuples,
// which cannot change.

void fields(auto& archive, InputText& input) {
    archive(input.type, input.dims, input.strides, input.value);
}
void fields(auto& archive, ForeignValue& value) { archive(value.json); }
void fields(auto& archive, Argument& argument) { archive(argument.key, argument.value); }
void fields(auto& archive, NameUse& use) { archive(use.name, use.source.file, use.source.line); }

void fields(auto& archive, Pause& pause) { archive(pause.from_ns, pause.to_ns); }
void fields(auto& archive, SlowRule& rule) { archive(rule.name, rule.least_ns); }
void fields(auto& archive, PathTotals& path) {
    archive(path.name, path.parent, path.is_asynchronous);
    for (const PathFigure& figure : path_figures) {
        archive(path.*figure.member);
    }
}
void fields(auto& archive, CallTallier::OpenCall& call) {
    archive(call.path, call.is_recursive, call.children.length_ns, call.children.overhead_ns,
            call.children.off_cpu_ns);
}
void fields(auto& archive, CounterTotals& counter) {
    archive(counter.name, counter.values, counter.min, counter.max, counter.last, counter.last_ns);
}

/// How many of a type's fields version 1 had. It stored them by position.
struct InVersion1 {
    std::size_t fields;
};

// In these, a field's tag is its place in the list, from 1. So a new field goes at the end.

void fields(auto& archive, KernelCall& call) {
    archive.tagged(InVersion1{3}, call.tag, call.rank, call.device);
}
void fields(auto& archive, DeviceTime& time) {
    archive.tagged(InVersion1{4}, time.state, time.device, time.length_ns, time.peak_bytes);
}
void fields(auto& archive, SampledCalls& sampled) {
    archive.tagged(InVersion1{2}, sampled.calls, sampled.self_variance, sampled.unsampled_ns,
                   sampled.off_cpu_ns);
}
void fields(auto& archive, ThreadUsage& usage) {
    archive.tagged(InVersion1{0}, usage.blocked_ns, usage.preempted_ns, usage.major_faults_ns,
                   usage.minor_faults_ns, usage.page_faults, usage.voluntary_switches,
                   usage.involuntary_switches);
}
void fields(auto& archive, CallTotals& totals) {
    archive.tagged(InVersion1{0}, totals.paths, totals.counters, totals.in_ranges_ns,
                   totals.unrecorded_ns, totals.unfinished_ranges);
}
void fields(auto& archive, Sampling& sampling) {
    archive.tagged(InVersion1{2}, sampling.samples, sampling.interval_ns, sampling.unsampled_ns);
}
void fields(auto& archive, Calibration& sum) {
    archive.tagged(InVersion1{0}, sum.events, sum.probes_ns, sum.interrupted_ns, sum.hooked_calls,
                   sum.hooks_ns);
}
void fields(auto& archive, Details& details) {
    archive.tagged(InVersion1{10}, details.category, details.inputs, details.kernel, details.device,
                   details.arguments, details.unrecorded_ns, details.sampled, details.transfer_ns,
                   details.members, details.phase, details.usage, details.id);
}
/// All but its name and its times.
void fields(auto& archive, Span& span) {
    archive.tagged(InVersion1{6}, span.link.number, span.link.thread, span.is_backward,
                   span.unfinished, span.ended_early, span.details, span.overhead_ns);
}
void fields(auto& archive, ThreadInfo& thread) {
    archive.tagged(InVersion1{7}, thread.process, thread.number, thread.name, thread.process_name,
                   thread.rank, thread.device, thread.repeats_host, thread.system_thread,
                   thread.has_totals);
}
void fields(auto& archive, TraceFacts& facts) {
    archive.tagged(
        InVersion1{15}, facts.start_unix_ns, facts.duration_ns, facts.clock, facts.clock_fallback,
        facts.range_cost_ns, facts.losses.ranges, facts.losses.marks, facts.losses.inputs,
        facts.losses.ends_out_of_order, facts.unmatched_ends, facts.skipped_events,
        facts.overlapping_ranges, facts.has_several_processes, facts.sampling, facts.call_sites,
        facts.warnings, facts.calibration, facts.cut_from_ns, facts.has_usage,
        facts.has_function_samples, facts.start_monotonic_ns, facts.pauses, facts.kept_slow);
}

}  // namespace tare::detail::native
