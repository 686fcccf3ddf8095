#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "profiler/decode/async_pairs.hpp"
#include "profiler/decode/native/unpacker.hpp"
#include "profiler/model/text_ids.hpp"

namespace tare::detail::native {

/// By lane.
using Threads = std::map<std::uint32_t, std::shared_ptr<const ThreadInfo>>;

/// The names of one trace, which several threads may be reading.
struct SharedNames {
    std::mutex mutex;
    TextIds texts;
};

/// A later time means damage. The sum of two valid times cannot overflow.
inline constexpr std::int64_t latest_time_ns = std::int64_t{1} << 61;

/// Gives a visitor the records of one lane, chunk by chunk.
class LaneDecoder {
public:
    LaneDecoder(std::uint32_t version, const Threads& threads, SharedNames& names,
                AsyncHalves& async_halves, TraceVisitor& visitor)
        : version_{version},
          threads_{threads},
          shared_names_{names},
          async_halves_{async_halves},
          visitor_{visitor} {}

    /// Throws Damage.
    void read(std::string_view chunk);

    [[nodiscard]] std::int64_t now_ns() const { return now_ns_; }
    /// The ranges that have not ended, outermost first.
    std::vector<Span> take_open_ranges() { return std::move(open_); }

private:
    struct Name {
        std::string_view text;
        NameId id;
    };

    void read_record(Record record, Unpacker& in);
    void read_mark(Unpacker& in, Record record);
    void read_viewer_event(Unpacker& in);
    void read_async_span(Unpacker& in, bool is_whole);
    const Name& name_for(std::uint64_t code, Unpacker& in);
    Span named_span(Unpacker& in);
    void end_range();

    std::uint32_t version_;
    const Threads& threads_;
    SharedNames& shared_names_;
    AsyncHalves& async_halves_;
    TraceVisitor& visitor_;
    std::vector<Name> names_;
    std::vector<Span> open_;
    std::int64_t now_ns_ = 0;
    std::int64_t overhead_ns_ = 0;  ///< Of the latest plain end.
};

}  // namespace tare::detail::native
