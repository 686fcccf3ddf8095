// One rank of a made-up job. The rank that its argument names does five times the work.

#include <string>

#include <tare/tare.hpp>

namespace {

void kernel(const char* name, int work) {
    const tare::KernelScope scope{tare::Name{name}};
    for (int i = 0; i < work * 200'000; ++i) {
        __asm__ volatile("");
    }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int argc, char** argv) {
    const std::string rank = std::to_string(tare::rank());
    const tare::KernelProfiler profiler;
    for (int step = 1; step <= 10; ++step) {
        tare::set_kernel_tag("Step_" + std::to_string(step));
        kernel("embedding", 10);
        kernel("matmul", argc > 1 && rank == argv[1] ? 100 : 20);
    }
    const tare::Trace trace = profiler.trace();
    trace.save("rank" + rank + ".json");
    return tare::save_kernel_report(trace, "report", tare::KernelOrder::host_total).size() == 1 ? 0
                                                                                                : 1;
}
