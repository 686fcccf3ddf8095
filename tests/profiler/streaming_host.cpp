// Usage: streaming_host THREADS RANGES END
// Each thread records inside an open range, and counts in the file `counts` the ranges that it has
// ended. Once the first has ended RANGES, the program ends by END: `return`, `_exit`, `exec`,
// `wait` for the file `go`, or a signal's number. The other threads do not stop for that.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include <tare/tare.hpp>

namespace {

void record(std::atomic<std::uint64_t>& count, std::uint64_t ranges) {
    TARE_RANGE("open");
    TARE_INPUTS(7);
    const std::string longer_than_a_slot(40'000, 'x');
    const tare::Name kernel{"kernel"};
    for (std::uint64_t done = 0; done < ranges; count.store(++done, std::memory_order_release)) {
        if (done % 10'000 == 9'999) {
            TARE_RANGE_DYNAMIC(longer_than_a_slot);
        } else if (done % 64 == 0) {
            TARE_RANGE_DYNAMIC(std::string_view{"dynamic"});
            TARE_INPUTS(done, 0.5);
        } else if (done % 64 == 1) {
            const tare::KernelScope call{kernel};
        } else if (done % 64 == 2) {
            const tare::AsyncSpan span{"span"};
        } else {
            TARE_RANGE("literal");
        }
    }
    if (ranges > 0) {
        TARE_COUNTER("done", ranges);
        tare::push(tare::Name{"innermost"});
        tare::push(tare::Name{"ended by the scope"});
    }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int /*argc*/, char** argv) {
    const std::size_t threads = std::stoul(argv[1]);
    const std::uint64_t ranges = std::stoul(argv[2]);
    const std::string end = argv[3];
    const std::size_t bytes = threads * sizeof(std::uint64_t);
    const int file = open("counts", O_RDWR | O_CREAT | O_TRUNC, 0600);
    if (ftruncate(file, static_cast<off_t>(bytes)) != 0) {
        return EXIT_FAILURE;
    }
    auto* const counts = static_cast<std::atomic<std::uint64_t>*>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    for (std::size_t index = 1; index < threads; ++index) {
        std::thread{[=] {
            tare::set_thread_name(std::to_string(index));
            record(counts[index], 4 * ranges);
        }}.detach();
    }
    tare::set_thread_name("0");
    record(counts[0], ranges);
    if (end == "_exit") {
        _exit(EXIT_SUCCESS);
    }
    if (end == "exec") {
        execlp("true", "true", nullptr);
        return EXIT_FAILURE;
    }
    if (end == "wait") {
        close(creat("waiting", 0600));
        while (access("go", F_OK) != 0) {
            usleep(1000);
        }
    } else if (end != "return") {
        static_cast<void>(std::signal(std::stoi(end), SIG_DFL));
        kill(getpid(), std::stoi(end));
        pause();
    }
    return EXIT_SUCCESS;
}
