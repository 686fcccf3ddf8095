#include "profiler/decode/stall_finder.hpp"

#include <algorithm>
#include <cmath>

#include "profiler/record/usage_meter.hpp"

namespace tare::detail {
namespace {

std::int64_t bounded_ns(std::uint64_t time_ns, std::int64_t most_ns) {
    return static_cast<std::int64_t>(std::min(time_ns, static_cast<std::uint64_t>(most_ns)));
}

std::int64_t ticks_as_ns(Ticks ticks, const Timeline& timeline, std::int64_t most_ns) {
    return std::llround(std::fmin(static_cast<double>(ticks) * timeline.ns_per_tick(),
                                  static_cast<double>(most_ns)));
}

/// The kernel counts switches, and not the time that each kind took. A thread that has both kinds
/// counts as preempted only if it was busy, and most of its switches were forced.
std::int64_t ThreadUsage::* kind_of_wait(const UsageReading& reading, std::int64_t off_cpu_ns,
                                         std::int64_t window_ns) {
    const std::int64_t voluntary = reading.voluntary_switches;
    if (voluntary == 0 || (reading.involuntary_switches > 2 * voluntary &&
                           window_ns - off_cpu_ns > off_cpu_ns / 10)) {
        return &ThreadUsage::preempted_ns;
    }
    return 2 * std::int64_t{reading.major_faults} >= voluntary ? &ThreadUsage::major_faults_ns
                                                               : &ThreadUsage::blocked_ns;
}

/// The kernel does not time page faults. They are taken to explain a stretch of CPU time if it has
/// one in every 10 µs. Huge pages come more seldom, but then the time is mostly the kernel's.
bool is_thick_with_faults(const UsageReading& reading, std::int64_t on_cpu_ns) {
    const bool is_in_kernel = reading.kernel_ns > static_cast<std::uint64_t>(on_cpu_ns / 2);
    const std::int64_t faults = std::int64_t{reading.minor_faults} + reading.major_faults;
    constexpr std::int64_t least_faults = 4;
    return faults >= least_faults && faults * (is_in_kernel ? 1'000'000 : 10'000) >= on_cpu_ns;
}

/// Long work of tare's ends in the cold path, which writes its reading before the record of that
/// work. Returns how many ticks before the reading were tare's own. `after` follows the reading.
Ticks own_ticks_before_reading(std::span<const Word> after, const Setup& setup, EventTime time) {
    const Ticks reading_at = time.now;
    Ticks own = 0;
    Ticks before = 0;
    for (const Word* at = after.data();
         at != after.data() + after.size() &&
         (kind_of(*at) == Kind::extension || kind_of(*at) == Kind::tick);) {
        const Event event = read_event(at, setup.decode_name, time);
        at += 1 + event.payload.size();
        if (event.is(Extension::usage)) {
            break;
        }
        if (event.is<Ticks>(Extension::own_time)) {
            own += load_words<Ticks>(&event.payload[1]);
            before = std::max(before, own - std::min(own, time.now - reading_at));
        }
    }
    return before;
}

}  // namespace

void StallFinder::place_waits(const UsageReading& reading, Interval& window) {
    std::int64_t rest_ns = bounded_ns(reading.off_cpu_ns, window.length_ns);
    const auto kind = kind_of_wait(reading, rest_ns, window.length_ns);
    std::int64_t voluntary = reading.voluntary_switches;
    std::int64_t involuntary = reading.involuntary_switches;
    Interval* longest = nullptr;
    for (auto interval = intervals_.begin(); interval != intervals_.end() && rest_ns > 0;
         ++interval) {
        // Each wait lies in one interval, so the shorter ones can hold only so much of the rest.
        const auto waits = std::max<std::int64_t>(1, voluntary + involuntary);
        std::int64_t room_ns = 0;
        for (auto other = interval + 1;
             other != intervals_.end() && other - interval <= waits && room_ns < rest_ns; ++other) {
            room_ns += other->length_ns;
        }
        // A preemption strikes at random, and so most likely in the longest. A wait of the
        // thread's own making is usually most of its interval.
        if (kind == &ThreadUsage::preempted_ns || room_ns < rest_ns ||
            interval->length_ns <= rest_ns + rest_ns / 4) {
            rest_ns -= interval->usage.*kind = std::min(rest_ns, interval->length_ns);
            longest = longest != nullptr ? longest : &*interval;
            if (kind != &ThreadUsage::preempted_ns && voluntary > 0) {
                voluntary -= interval->usage.voluntary_switches = 1;
            } else if (involuntary > 0) {
                involuntary -= interval->usage.involuntary_switches = 1;
            }
        }
    }
    ThreadUsage& holder = (longest != nullptr ? *longest : window).usage;
    holder.voluntary_switches += voluntary;
    holder.involuntary_switches += involuntary;
}

void StallFinder::place_faults(const UsageReading& reading, Interval& window) {
    const auto busiest = std::ranges::max_element(intervals_, {}, [](const Interval& interval) {
        return interval.is_own_time ? 0 : interval.on_cpu_ns() + interval.usage.major_faults_ns;
    });
    std::int64_t on_cpu_ns = window.length_ns - bounded_ns(reading.off_cpu_ns, window.length_ns);
    Interval* holder = &window;
    // Among many short intervals the faults may be anywhere, so they go to a range around them all.
    if (busiest != intervals_.end() && !busiest->is_own_time &&
        busiest->on_cpu_ns() + busiest->usage.major_faults_ns >=
            std::min(on_cpu_ns, least_stall_ns) / 2) {
        holder = &*busiest;
        on_cpu_ns = busiest->on_cpu_ns();
    }
    holder->usage.page_faults = std::int64_t{reading.minor_faults} + reading.major_faults;
    holder->usage.minor_faults_ns = is_thick_with_faults(reading, on_cpu_ns) ? on_cpu_ns : 0;
}

void StallFinder::place(const UsageReading& reading, Interval window) {
    // The interval that the reading before ended may reach a little way into the window.
    for (Interval& interval : intervals_) {
        const std::int64_t before_ns =
            std::max<std::int64_t>(0, window.start_ns - interval.start_ns);
        interval.start_ns += before_ns;
        interval.length_ns -= before_ns;
    }
    std::erase_if(intervals_, [](const Interval& interval) { return interval.length_ns <= 0; });
    std::ranges::sort(intervals_, std::greater{}, &Interval::length_ns);
    place_waits(reading, window);
    place_faults(reading, window);
    intervals_.push_back(window);
    for (const Interval& interval : intervals_) {
        if (!interval.is_own_time && interval.usage != ThreadUsage{}) {
            stalls_.push_back({interval.closing, interval.start_ns, interval.usage});
        }
    }
    intervals_.clear();
}

std::span<const Stall> StallFinder::find(std::span<const Word> events, const Setup& setup,
                                         const Timeline& timeline, std::int64_t start_ns) {
    stalls_.clear();
    intervals_.clear();
    // Most blocks have no reading, and one word tells that far sooner than a walk would.
    constexpr Word reading_type =
        type_and_length(Extension::usage, words_for(sizeof(UsageReading)));
    if (std::count(events.begin(), events.end(), reading_type) == 0) {
        return {};
    }
    constexpr std::int64_t shortest_ns = 2000;
    EventTime time;
    for (const Word* at = events.data(); at != events.data() + events.size();) {
        const Word* const header = at;
        Event event{kind_of(*at), 0, {}, {}};
        if (event.kind == Kind::end || (event.kind == Kind::begin && setup.name_words > 0)) {
            time.move_to(*at);
            at += event.kind == Kind::end ? 1 : 1 + setup.name_words;
        } else {
            event = read_event(at, setup.decode_name, time);
            at += 1 + event.payload.size();
        }
        if (!is_timed(event.kind)) {
            continue;
        }
        const std::int64_t now_ns = std::max(start_ns, timeline.nanoseconds(time.now));
        Ticks own_ticks = 0;
        if (event.is<Ticks>(Extension::own_time)) {
            own_ticks = load_words<Ticks>(&event.payload[1]);
        } else if (event.is(Extension::usage)) {
            own_ticks = own_ticks_before_reading({at, events.data() + events.size()}, setup, time);
        }
        const std::int64_t own_ns =
            own_ticks > 0 ? ticks_as_ns(own_ticks, timeline, now_ns - start_ns) : 0;
        if (now_ns - own_ns - start_ns >= shortest_ns) {
            intervals_.push_back({header, start_ns, now_ns - own_ns - start_ns, false});
        }
        if (own_ns >= shortest_ns) {
            intervals_.push_back({header, now_ns - own_ns, own_ns, true});
        }
        start_ns = now_ns;
        if (event.is<UsageReading>(Extension::usage)) {
            const auto reading = load_words<UsageReading>(&event.payload[1]);
            const std::int64_t window_ns = ticks_as_ns(reading.window_ticks, timeline, now_ns);
            place(reading, {header, now_ns - window_ns, window_ns, false});
        }
    }
    std::ranges::sort(stalls_, {}, &Stall::closing);
    return stalls_;
}

}  // namespace tare::detail
