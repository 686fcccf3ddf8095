#include "profiler/decode/native/block_packing.hpp"

#include <random>

#include <gtest/gtest.h>

#include "profiler/formats/chunks.hpp"

namespace tare::test {
namespace {

namespace native = detail::native;
using detail::Kind;
using detail::make_header;
using Words = std::vector<detail::Word>;

Words unpacked(std::string_view bytes) {
    Words words;
    native::unpack_block(bytes, words);
    return words;
}

TEST(BlockPacking, AnyWordsComeBack) {
    std::mt19937 random{1};
    for (int round = 0; round < 2000; ++round) {
        // Small numbers and real headers, so that they often pass for events.
        Words words(random() % 200);
        for (detail::Word& word : words) {
            const auto value = static_cast<detail::Word>(random() >> (random() % 32));
            word = random() % 2 == 0 ? value
                                     : make_header(static_cast<Kind>(random() % 16), value % 9);
        }
        native::BlockPacker packer{static_cast<native::NameEncoding>(round % 2)};
        ASSERT_EQ(unpacked(packer.pack(words).bytes), words) << round;
    }
}

TEST(BlockPacking, ARangeOfALoopTakesTwoBytesIfItIsShortAndFourUpToMicroseconds) {
    for (const auto& [ticks, bytes] : {std::pair{191U, 2.0}, {11'000U, 4.0}}) {
        constexpr std::uint32_t ranges = 2700;
        Words words;
        for (std::uint32_t range = 0; range < ranges; ++range) {
            words.insert(words.end(), {make_header(Kind::begin, 2 * range * ticks), 1 + range % 7,
                                       make_header(Kind::end, (2 * range + 1) * ticks)});
        }
        native::BlockPacker packer{native::NameEncoding::interned};
        const auto packed = packer.pack(words);
        EXPECT_NEAR(static_cast<double>(packed.bytes.size()) / ranges, bytes, 0.03);
        EXPECT_EQ(packed.ranges, ranges);
    }
}

TEST(BlockPacking, TheCodesAreThoseOfTheFormat) {
    constexpr std::array<unsigned char, 19> bytes{
        8,                       // It has eight words.
        239, 81,  5,             // Name 5 begins at 5 ticks.
        193, 2,                  // An end, as guessed, 450 ticks later.
        243, 1,   0,   1,   14,  // A mark a tick later, with the new payload of one word, 7.
        243, 0,   1,             // A mark with the same.
        238, 128, 128, 128, 1};  // An end, 2^21 ticks later.
    EXPECT_EQ(unpacked(native::bytes_of(bytes)),
              (Words{0x10000005, 5, 455, 0x300001C8, 7, 0x300001C8, 7, 0x2001C8}));
}

}  // namespace
}  // namespace tare::test
