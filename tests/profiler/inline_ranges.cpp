// This file sees the header with another __COUNTER__ than the test does.
static_assert(__COUNTER__ == 0);

#include "tests/profiler/inline_ranges.hpp"

void tare::test::inline_ranges_elsewhere() {
    TARE_RANGE("elsewhere");
    inline_ranges();
}
