// Usage: load_host KIND THREADS EACH
// So many threads, all alive at once, each make so many ranges back to back. KIND is `plain`,
// `inputs`, `async`, `handed_over`, `counter`, `tagged`, `unended`, or `truncating`, which
// empties t.tare halfway. It prints the most anonymous
// memory that it had, in KiB.

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include <tare/tare.hpp>

namespace {

long anonymous_kib() {
    std::ifstream status{"/proc/self/status"};
    long sum = 0;
    for (std::string word; status >> word;) {
        if (long kib = 0; (word == "RssAnon:" || word == "RssShmem:") && status >> kib) {
            sum += kib;
        }
    }
    return sum;
}

void make_ranges(const std::string& kind, long count) {
    const tare::Name name{"work"};
    const auto repeat_if = [&](const char* wanted, auto range) {
        for (long index = 0, end = kind == wanted ? count : 0; index < end; ++index) {
            range(index);
        }
    };
    repeat_if("plain", [](long) { TARE_RANGE("work"); });
    repeat_if("truncating", [&](long index) {
        TARE_RANGE("work");
        if (index == count / 2) {
            std::filesystem::resize_file("t.tare", 0);
        }
    });
    repeat_if("async", [](long) { TARE_ASYNC_RANGE("work"); });
    repeat_if("unended", [&](long) { tare::push(name); });
    repeat_if("inputs", [](long index) {
        TARE_RANGE("work");
        TARE_INPUTS(index, 0.5);
    });
    repeat_if("counter", [](long index) {
        TARE_RANGE("work");
        TARE_COUNTER("index", index);
    });
    repeat_if("tagged", [&](long index) {
        tare::set_kernel_tag("the step that has the number " + std::to_string(index));
        const tare::KernelScope call{name};
    });
    if (kind == "handed_over") {
        std::vector<tare::AsyncSpan> spans(static_cast<std::size_t>(count));
        std::ranges::generate(spans, [] { return tare::AsyncSpan{"work"}; });
        std::jthread{[&] { spans.clear(); }}.join();
    }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int /*argc*/, char** argv) {
    const long count = std::stol(argv[2]);
    std::latch may_begin{1};
    std::latch may_exit{1};
    std::atomic<long> done{0};
    std::vector<std::jthread> threads(static_cast<std::size_t>(count));
    for (std::jthread& thread : threads) {
        thread = std::jthread{[&] {
            may_begin.wait();
            make_ranges(argv[1], std::stol(argv[3]));
            ++done;
            may_exit.wait();
        }};
    }
    may_begin.count_down();
    long most_kib = 0;
    for (bool is_last_look = false; !is_last_look;) {
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
        is_last_look = done == count;
        most_kib = std::max(most_kib, anonymous_kib());
    }
    may_exit.count_down();
    std::cout << most_kib << '\n';
}
