#pragma once

#include <cstdint>

namespace tare {

/// A tensor's element type.
enum class Dtype : std::uint8_t {
    unknown,
    boolean,
    uint8,
    int8,
    int16,
    int32,
    int64,
    float16,
    bfloat16,
    float32,
    float64,
    complex64,
    complex128
};

}  // namespace tare
