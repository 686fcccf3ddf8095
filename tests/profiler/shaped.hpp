#pragma once

#include <vector>

#include <tare/dtype.hpp>

namespace tare::test {

/// A user's own tensor type.
struct Shaped {
    std::vector<int> sizes{};
    std::vector<long> strides{};
    Dtype dtype = Dtype::float32;
};

inline const Shaped undefined{.dtype = Dtype::unknown};

void tare_describe(auto& inputs, const Shaped& tensor) {
    if (tensor.dtype == Dtype::unknown) {
        inputs.undefined_tensor();
    } else {
        inputs.tensor(tensor.dtype, tensor.sizes, tensor.strides);
    }
}

}  // namespace tare::test
