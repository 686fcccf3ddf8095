#include <sstream>

#include <gmock/gmock.h>

#include "harness/runner/benchmark_versions.hpp"
#include "harness/runner/selection.hpp"
#include "harness/runs/platform.hpp"
#include "harness/system/cpu_model.hpp"

namespace tare::harness {
namespace {

std::string incidental_to(const std::string& filter) {
    const std::vector<Family> families{{"ladder", {{"empty"}}, {{"clock_gettime"}, {"tare"}}},
                                       {"clock", {{"empty"}}, {{"clock_gettime"}, {"tsc"}}}};
    std::string names;
    for (const Family* family : select_rows(families, filter).incidental) {
        names += family->name;
    }
    return names;
}

TEST(Selection, AFamilyIsIncidentalOnlyIfAnothersNameIsAllThatCaughtIt) {
    for (const char* filter : {"clock", "clock.*empty", "clock.*empty$"}) {
        EXPECT_EQ(incidental_to(filter), "ladder") << filter;
    }
    for (const char* filter : {"clock_gettime", "ladder/clock", "clock|tare", "clock|ladder",
                               "^clock", "empty", "", "-tsc"}) {
        EXPECT_EQ(incidental_to(filter), "") << filter;
    }
}

TEST(BenchmarkVersions, TheDefaultReporterIsFreedOnlyIfItWasHandedOver) {
    static int alive = 0;
    struct Counted final : benchmark::JSONReporter {
        Counted() { ++alive; }
        ~Counted() override { --alive; }
    };
    Counted kept;
    EXPECT_EQ(shared_reporter(&kept).get(), &kept);
    std::shared_ptr<benchmark::BenchmarkReporter> owned =
        shared_reporter(std::unique_ptr<benchmark::BenchmarkReporter>{new Counted});
    EXPECT_EQ(alive, 2);
    owned.reset();
    EXPECT_EQ(alive, 1);
}

std::string model_in(const std::string& cpuinfo, int cpu) {
    std::istringstream text{cpuinfo};
    return cpu_model(text, cpu);
}

TEST(CpuModel, TellsArmCoresApartEvenWithinOneMachine) {
    const auto core = [](const std::string& number, const std::string& part) {
        return "processor\t: " + number +
               "\nBogoMIPS\t: 50.00\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: "
               "0x1\nCPU part\t: " +
               part + "\nCPU revision\t: 1\n\n";
    };
    const std::string cpuinfo = core("0", "0xd05") + core("1", "0xd40");
    EXPECT_EQ(model_in(cpuinfo, 0), "Arm (implementer 0x41, part 0xd05, variant 0x1)");
    EXPECT_EQ(model_in(cpuinfo, 1), "Arm (implementer 0x41, part 0xd40, variant 0x1)");
}

TEST(CpuModel, OfAnX86IsAsStoredRunsHaveIt) {
    EXPECT_EQ(model_in("processor\t: 0\ncpu family\t: 23\nmodel\t\t: 49\nmodel name\t: AMD EPYC\n"
                       "power management:\n\n",
                       0),
              "AMD EPYC (family 23, model 49)");
    EXPECT_EQ(model_in("", 0), "unknown");
}

TEST(CpuModel, UnknownIsNoModelThatTwoMachinesShare) {
    EXPECT_TRUE(machines_differ({{"cpu_model", "unknown"}, {"caches", "L1 64 KiB"}},
                                {{"cpu_model", "unknown"}, {"caches", "L1 128 KiB"}}));
}

}  // namespace
}  // namespace tare::harness
