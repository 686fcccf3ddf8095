#pragma once

#include <tare/tare.hpp>

namespace tare::test {

[[gnu::always_inline]] inline void inline_ranges() {
    {
        TARE_RANGE("parse");
    }
    TARE_RANGE("execute");
}

void inline_ranges_elsewhere();

}  // namespace tare::test
