// The .tare format.

#include <zlib.h>

#include <cstring>
#include <random>

#include <gmock/gmock.h>

#include <tare/analysis.hpp>

#include "profiler/analysis/cut.hpp"
#include "profiler/formats/native_format.hpp"
#include "tests/profiler/decoded.hpp"
#include "tests/profiler/scripted.hpp"
#include "tests/shell.hpp"

namespace tare::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string saved_as_json(const Trace& trace) {
    const Scratch scratch;
    trace.save(scratch / "t.json");
    return read_file(scratch / "t.json");
}

TEST(Native, FormatOneOpensWhole) {
    for (const std::string name :
         {"trace_format_1", "trace_format_1_devices", "trace_format_1_capture"}) {
        EXPECT_EQ(saved_as_json(load_trace(fixture((name + ".tare").c_str()))),
                  with_local_async_id(read_file(fixture((name + ".json").c_str()))));
    }
    const Scratch scratch;
    ASSERT_EQ(
        shell(scratch, "gzip -dc " + in_quotes(fixture("killed_format_1.tare.gz")) + ">t.tare")
            .status,
        0);
    const Trace killed = load_trace(scratch / "t.tare");
    EXPECT_EQ(
        outline(killed),
        "open? .dynamic .kernel .literal .literal .!done .innermost? ..ended by the scope ~span");
    const Summary summary = summarize(killed, {.sort_by = SortBy::name});
    EXPECT_EQ(summary.counters.at(0).last, 5);
    EXPECT_THAT(summary.rows.at(4).sources, ElementsAre(SourceLine{"streaming_host.cpp", 33}));
    EXPECT_THAT(saved_as_json(killed), testing::AllOf(HasSubstr(R"("Concrete Inputs":["0","0.5"])"),
                                                      HasSubstr("kernel_call")));
}

TEST(Native, BareRangesOfAnyDepthAndManyNamesComeBackAmongOthers) {
    std::vector<Name> names;
    names.reserve(600);
    while (names.size() < names.capacity()) {
        names.emplace_back("bare " + std::to_string(names.size()));
    }
    // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): so that it
    // repeats.
    std::mt19937 random{1};
    Recording recording;
    for (int step = 0, depth = 0; step < 40'000; ++step) {
        // It climbs and falls by turns, further than one batch of bare events reaches.
        const bool climbs = step / 2000 % 2 == 0;
        if (const auto draw = random() % 1000; draw == 0) {
            TARE_MARK("mark");
            TARE_RANGE_DYNAMIC(std::to_string(step));
        } else if (depth == 0 || draw < (climbs ? 800U : 250U)) {
            push(names[random() % (step < 20'000 ? 3 : names.size())]);
            ++depth;
        } else {
            pop();
            --depth;
        }
    }
    const Trace trace = recording.stop();
    const Scratch scratch;
    trace.save(scratch / "t.tare");
    EXPECT_TRUE(saved_as_json(load_trace(scratch / "t.tare")) == saved_as_json(trace));
}

TEST(Native, NamesWithoutBoundComeBack) {
    Recording recording;
    for (int request = 0; request < 30'000; ++request) {
        TARE_RANGE_DYNAMIC("request " + std::to_string(request));
        TARE_RANGE("inside");
    }
    const Trace trace = recording.stop();
    const Scratch scratch;
    trace.save(scratch / "t.tare");
    EXPECT_TRUE(outline(load_trace(scratch / "t.tare")) == outline(trace));
}

TEST(Native, ACutFileGivesWhatIsWholeWithAWarningAndANewerOneIsRefused) {
    Scripted script;
    for (int range = 0; range < 40'000; ++range) {
        script.push("a").pop();
    }
    const Scratch scratch;
    script.trace().save(scratch / "t.tare");
    std::string bytes = read_file(scratch / "t.tare");
    const Summary cut =
        summarize(load_trace(scratch.write("cut.tare", bytes.substr(0, bytes.size() / 2))));
    EXPECT_THAT(cut.total.calls, testing::AllOf(testing::Gt(10'000U), testing::Lt(20'000U)));
    EXPECT_THAT(cut.warnings, ElementsAre(HasSubstr("cut off")));
    bytes[bytes.size() / 2] ^= 2;
    EXPECT_THAT(summarize(load_trace(scratch.write("bad.tare", bytes))).warnings,
                ElementsAre(HasSubstr("damaged")));
    bytes[8] = detail::native::format_version + 1;
    EXPECT_THAT([&] { load_trace(scratch.write("new.tare", bytes)); },
                ThrowsMessage<std::runtime_error>(HasSubstr("Use a newer tare")));
}

/// So that damage gets past the checksums, to the code behind them.
void mend_checksums(std::string& bytes) {
    detail::native::ChunkHeader chunk{};
    detail::native::FileHeader header;
    bytes.copy(reinterpret_cast<char*>(&header), sizeof(header));
    for (std::size_t at = std::min(header.extents[0].offset, bytes.size());
         at + sizeof(chunk) <= bytes.size(); at += sizeof(chunk) + chunk.bytes) {
        std::memcpy(&chunk, &bytes[at], sizeof(chunk));
        const std::string_view checked =
            std::string_view{bytes}.substr(at + 4, sizeof(chunk) - 4 + chunk.bytes);
        chunk.checksum = static_cast<std::uint32_t>(
            crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size()));
        std::memcpy(&bytes[at], &chunk, sizeof(chunk));
    }
}

struct Version {
    const char* killed;
    /// Where its header, its names, its slots and their events begin.
    std::vector<std::size_t> parts;
    const char* finished;
};

void PrintTo(const Version& version, std::ostream* out) {  // NOLINT(readability-identifier-naming)
    *out << version.killed;
}

using EachVersion = testing::TestWithParam<Version>;
INSTANTIATE_TEST_SUITE_P(Native, EachVersion,
                         testing::Values(Version{"killed_format_1.tare.gz",
                                                 {0, 65536, 131072, 131224},
                                                 "trace_format_1_devices.tare"},
                                         Version{"killed_flight_format_2.tare.gz",
                                                 {0, 65536, 16842752, 16842904},
                                                 "trace_format_2.tare"},
                                         Version{"killed_format_3.tare.gz",
                                                 {0, 4096, 4336, 8192, 8384, 40960, 41152},
                                                 "streamed_format_3.tare"},
                                         Version{"killed_sampled_format_3.tare.gz",
                                                 {4096, 8384, 40960, 41152, 41392},
                                                 "sampled_format_3.tare"},
                                         Version{"killed_slow_format_4.tare.gz",
                                                 {4096, 8392, 45056, 45256, 339968, 340168, 372736,
                                                  372936},
                                                 "slow_format_4.tare"}));

// TARE_FUZZ_ROUNDS makes it longer.
TEST_P(EachVersion, DamagedFilesLoadOrAreRefusedButDoNoHarm) {
    const Scratch scratch;
    ASSERT_EQ(shell(scratch, "gzip -dc " + in_quotes(fixture(GetParam().killed)) +
                                 ">k.tare; ln -s /dev/null out.json")
                  .status,
              0);
    const std::string killed = read_file(scratch / "k.tare");
    const std::string whole = read_file(fixture(GetParam().finished));
    const char* const wanted = std::getenv("TARE_FUZZ_ROUNDS");
    const int rounds = wanted != nullptr ? std::stoi(wanted) : 600;
    std::mt19937 random{1};
    int loaded = 0;
    for (int round = 0; round < rounds; ++round) {
        const bool is_killed = round % 2 == 0;
        std::string bytes = is_killed ? killed : whole;
        for (auto changes = 1 + random() % 3; changes > 0; --changes) {
            const std::size_t part = GetParam().parts[random() % GetParam().parts.size()];
            bytes[is_killed ? part + random() % 240 : random() % bytes.size()] = static_cast<char>(
                std::array<unsigned long, 4>{0, 0xFF, 0x7F, random()}[random() % 4]);
        }
        if (!is_killed) {
            mend_checksums(bytes);
        }
        try {
            const Trace trace = load_trace(scratch.write("t.tare", bytes));
            EXPECT_GE(summarize(trace, {GroupBy::shape, SortBy::self, true}).total.measured.self_ns,
                      0);
            trace.save(scratch / "out.json");
            ++loaded;
        } catch (const std::runtime_error& error) {
            EXPECT_THAT(error.what(), HasSubstr("t.tare: "));
        }
    }
    EXPECT_TRUE(loaded > rounds / 2 && loaded < rounds) << loaded;
}

TEST(Cut, AFileRemembersThatItWasCutOrMadeFromADamagedOne) {
    Scripted script;
    for (int range = 0; range < 40'000; ++range) {
        script.at(10 * range).push("a").at(10 * range + range % 10).pop();
    }
    const Scratch scratch;
    const Trace whole = script.trace();
    whole.save(scratch / "t.tare");
    const std::string bytes = read_file(scratch / "t.tare");
    const Trace damaged = load_trace(scratch.write("half.tare", bytes.substr(0, bytes.size() / 2)));
    for (const auto& [trace, cut, warning] :
         {std::tuple{whole, detail::Cut{.least_ns = 9}, "shorter than 9 ns were cut out"},
          {whole, detail::Cut{100, 300}, "from 100 ns to 300 ns"},
          {damaged, detail::Cut{}, "cut off or damaged"}}) {
        detail::make_trace(std::make_shared<detail::CutTrace>(trace, cut)).save(scratch / "a.tare");
        load_trace(scratch / "a.tare").save(scratch / "b.json");
        load_trace(scratch / "b.json").save(scratch / "c.tare");
        const Summary summary = summarize(load_trace(scratch / "c.tare"));
        EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr(warning)));
        EXPECT_EQ(summary.duration_ns == 200, cut.from_ns == 100);
    }
}

TEST(Cut, KeepsWhatOverlapsItAndLastsLongEnough) {
    Scripted script;
    script.push("root")
        .push("early")
        .at(10)
        .pop()
        .push("across")
        .at(20)
        .push("short")
        .mark("in short")
        .at(21)
        .pop();
    script.at(30)
        .pop()
        .push("long")
        .at(31)
        .mark("in long")
        .at(60)
        .pop()
        .at(70)
        .push("late")
        .mark("late")
        .at(90)
        .pop()
        .pop();
    const Trace whole = script.trace();
    const auto cut = [&](const detail::Cut& part) {
        return detail::make_trace(std::make_shared<detail::CutTrace>(whole, part));
    };
    EXPECT_EQ(outline(cut({})), outline(whole));
    EXPECT_EQ(outline(cut({15, 50})), "root .across ..short ...!in short .long ..!in long");
    EXPECT_EQ(outline(cut({15, 50, 5})), "root .across ..!in short .long ..!in long");
    EXPECT_EQ(summarize(cut({15, 50})).total.measured.total_ns, 35);
    EXPECT_EQ(outline(cut({0, 100, 25})), "root .!in short .long ..!in long .!late");
}

}  // namespace
}  // namespace tare::test
