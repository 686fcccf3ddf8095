#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "profiler/model/elapsed.hpp"
#include "profiler/model/plain_names.hpp"
#include "profiler/model/trace_source.hpp"

namespace tare::detail {

/// Sums up one thread's calls by call path, in bounded memory.
class CallTallier {
public:
    /// Beyond this many paths, a new one counts as its name with no caller. Beyond twice as many,
    /// new names count as one.
    static constexpr std::size_t most_paths = 10'000;

    /// What has happened inside a range that is still open.
    struct OpenCall {
        std::uint32_t path = 0;  ///< Its index.
        bool is_recursive = false;
        Elapsed children{};
    };

    /// It goes on from `totals`, which must be sound, and from `open` calls of their paths.
    explicit CallTallier(PlainNames& names, CallTotals totals = {},
                         std::vector<OpenCall> open = {});

    // Each name is an id of `names`.
    void begin(NameId name);
    void end(const Span& range);
    /// `names` has the id for each of the events' own.
    void add(std::span<const BareEvents::Event> events, std::span<const NameId> names);
    void add_asynchronous(NameId name, const Span& span);
    void add_counter(const Span& mark);
    /// Takes in another thread's.
    void add(const CallTotals& more);

    /// Gives its totals away, and goes on from none. The open calls stay open.
    CallTotals take_totals();

    [[nodiscard]] const CallTotals& totals() const { return totals_; }
    [[nodiscard]] const std::vector<OpenCall>& open() const { return open_; }

private:
    struct Key {
        std::uint32_t parent;
        NameId name;
        bool is_asynchronous = false;
        bool is_recursive = false;  ///< A caller on its path has its name.

        [[nodiscard]] std::uint64_t packed() const {
            return std::uint64_t{parent} << 33U | std::uint64_t{name} << 1U |
                   (is_asynchronous ? 1U : 0U);
        }
    };

    void open_call(NameId name);
    void close_call(const Span& range);
    /// Returns the path's index. At the limit, that of the path that takes its place.
    [[gnu::noinline]] std::uint32_t path_for(Key key);
    void add_key(Key key);
    void add_counter(std::string_view name, const CounterTotals& values);

    PlainNames& names_;
    CallTotals totals_;
    std::vector<OpenCall> open_;
    std::vector<Key> keys_;  ///< By path.
    std::unordered_map<std::uint64_t, std::uint32_t> paths_;
    /// Paths by a hash of their keys, which spare most calls the map.
    std::array<std::uint32_t, 256> recent_{};
    std::map<std::string, std::size_t, std::less<>> counters_;
};

}  // namespace tare::detail
