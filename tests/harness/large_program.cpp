// Usage: large_program SHAPE RANGES
// Makes about that many ranges, in a shape that strains a report.
//
// requests    Requests of ten ranges, with a counter.
// names       100,000 names, each called in turn.
// threads     1,000 threads, which share the requests.
// recursion   Two names that call each other, 10,000 deep.
// paths       Eight names that call each other at random, so that few call paths come twice.

#include <random>
#include <string>
#include <thread>
#include <vector>

#include <tare/tare.hpp>

namespace {

/// Enough that a range's own time shows beside the profiler's.
void work(int steps = 100) {
    for (int step = 0; step < steps; ++step) {
        __asm__ volatile("");
    }
}

std::vector<tare::Name> numbered_names(int count) {
    std::vector<tare::Name> names;
    while (std::ssize(names) < count) {
        names.emplace_back("service::Handler::method_" + std::to_string(names.size()));
    }
    return names;
}

void requests(long ranges) {
    TARE_RANGE("serve");
    for (long request = 0; request < ranges / 10; ++request) {
        TARE_RANGE("request");
        TARE_COUNTER("queue", request % 1000);
        for (int step = 0; step < 8; ++step) {
            TARE_RANGE("step");
            work();
        }
        TARE_RANGE("reply");
        work();
    }
}

void many_names(long ranges) {
    const std::vector<tare::Name> names = numbered_names(100'000);
    TARE_RANGE("serve");
    for (long call = 0; call < ranges; ++call) {
        tare::push(names[static_cast<std::size_t>(call) % names.size()]);
        work();
        tare::pop();
    }
}

void many_threads(long ranges) {
    constexpr int threads = 1000;
    constexpr int at_once = 4;
    for (int started = 0; started < threads; started += at_once) {
        std::vector<std::jthread> pool;
        while (pool.size() < at_once) {
            pool.emplace_back(requests, ranges / threads);
        }
    }
}

void recursion(long ranges) {
    constexpr int depth = 10'000;
    const std::vector<tare::Name> names = numbered_names(2);
    for (long descent = 0; descent < ranges / depth; ++descent) {
        for (std::size_t level = 0; level < depth; ++level) {
            tare::push(names[level % 2]);
            work();
        }
        {
            TARE_RANGE("bottom");
            work(1'000'000);
        }
        for (int level = 0; level < depth; ++level) {
            tare::pop();
        }
    }
}

void many_paths(long ranges) {
    constexpr int depth = 20;
    const std::vector<tare::Name> names = numbered_names(8);
    std::mt19937 random{std::random_device{}()};
    for (long descent = 0; descent < ranges / depth; ++descent) {
        for (int level = 0; level < depth; ++level) {
            tare::push(names[random() % names.size()]);
            work();
        }
        for (int level = 0; level < depth; ++level) {
            tare::pop();
        }
    }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int /*argc*/, char** argv) {
    for (const auto& [shape, run] : {std::pair{"requests", &requests},
                                     {"names", &many_names},
                                     {"threads", &many_threads},
                                     {"recursion", &recursion},
                                     {"paths", &many_paths}}) {
        if (std::string{argv[1]} == shape) {
            run(std::stol(argv[2]));
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
