#include "scenarios/jit/kernels.hpp"

#include <Eigen/Core>

namespace tare::jit::kernels {
namespace {

using Rows = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
using RowMajorMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

void require(bool condition, const char* message) {
    if (!condition) {
        throw std::invalid_argument{message};
    }
}

Eigen::Index index(std::size_t value) { return static_cast<Eigen::Index>(value); }

Eigen::Map<Row> flat(const Tensor& tensor) {
    return {tensor.values().data(), index(tensor.values().size())};
}

Eigen::Map<Rows> rows_of(const Tensor& tensor, std::size_t width) {
    const std::size_t rows = width > 0 ? tensor.values().size() / width : 0;
    return {tensor.values().data(), index(rows), index(width)};
}

Eigen::Map<RowMajorMatrix> matrix(const Tensor& tensor, std::size_t rows, std::size_t columns,
                                  std::size_t batch = 0) {
    return {tensor.values().data() + batch * rows * columns, index(rows), index(columns)};
}

/// The columns, of the tensor seen as rows that begin at `dim`, for part of that dimension.
auto slab(const Tensor& tensor, std::size_t dim, std::size_t start, std::size_t length) {
    const Dims& sizes = tensor.sizes();
    require(dim < sizes.rank() && start <= sizes[dim] && length <= sizes[dim] - start,
            "the slice lies outside the tensor");
    const std::size_t inner = sizes.product(dim + 1);
    using Slab = Eigen::Map<Rows, Eigen::Unaligned, Eigen::OuterStride<>>;
    return Slab{tensor.values().data() + start * inner, rows_of(tensor, sizes[dim] * inner).rows(),
                index(length * inner), Eigen::OuterStride<>{index(sizes[dim] * inner)}};
}

bool is_row_of(const Dims& row, const Dims& whole) {
    return row.rank() > 0 && row.rank() <= whole.rank() && row.product() == row[row.rank() - 1] &&
           row.product() == whole[whole.rank() - 1];
}

template <class Function>
Tensor map(const Tensor& self, Function function) {
    const Tensor input = self.contiguous();
    Tensor result = Tensor::uninitialized(input.sizes());
    flat(result) = function(flat(input));
    return result;
}

template <class Function>
Tensor combine(const Tensor& self, const Tensor& other, Function function) {
    const Tensor left = self.contiguous();
    const Tensor right = other.contiguous();
    Tensor result = Tensor::uninitialized(left.sizes());
    if (left.sizes() == right.sizes()) {
        flat(result) = function(flat(left), flat(right));
        return result;
    }
    require(is_row_of(right.sizes(), left.sizes()), "the sizes differ, and neither is one row");
    const auto from = rows_of(left, right.values().size());
    auto to = rows_of(result, right.values().size());
    for (Eigen::Index row = 0; row < to.rows(); ++row) {
        to.row(row) = function(from.row(row), flat(right));
    }
    return result;
}

/// Passes a matrix on as it lies in memory, so that a transposed view costs no copy.
template <class Use>
void with_matrix(const Tensor& tensor, Use use) {
    const Dims& sizes = tensor.sizes();
    if (tensor.is_contiguous()) {
        use(matrix(tensor, sizes[0], sizes[1]));
    } else {
        use(matrix(tensor, sizes[1], sizes[0]).transpose());
    }
}

}  // namespace

Tensor add(const Tensor& self, const Tensor& other, float alpha) {
    return combine(self, other, [alpha](const auto& a, const auto& b) { return a + alpha * b; });
}

Tensor mul(const Tensor& self, const Tensor& other) {
    return combine(self, other, [](const auto& a, const auto& b) { return a * b; });
}

Tensor sum_to(const Tensor& self, const Dims& sizes) {
    if (self.sizes() == sizes) {
        return self.detached();
    }
    require(is_row_of(sizes, self.sizes()), "sum_to: the sizes are not one row of the tensor");
    Tensor result = Tensor::uninitialized(sizes);
    flat(result) = rows_of(self.contiguous(), sizes.product()).colwise().sum();
    return result;
}

Tensor scale(const Tensor& self, float factor) {
    return map(self, [factor](const auto& x) { return factor * x; });
}

Tensor clamp(const Tensor& self, float low, float high) {
    return map(self, [&](const auto& x) { return x.max(low).min(high); });
}

Tensor sigmoid(const Tensor& self) {
    return map(self, [](const auto& x) { return x.logistic(); });
}

Tensor tanh(const Tensor& self) {
    return map(self, [](const auto& x) { return x.tanh(); });
}

Tensor sigmoid_backward(const Tensor& gradient, const Tensor& output) {
    return combine(gradient, output, [](const auto& g, const auto& y) { return g * y * (1 - y); });
}

Tensor tanh_backward(const Tensor& gradient, const Tensor& output) {
    return combine(gradient, output, [](const auto& g, const auto& y) { return g * (1 - y * y); });
}

Tensor sum(const Tensor& self) { return Tensor::full({}, flat(self).sum()); }

Tensor mm(const Tensor& self, const Tensor& other) {
    const Dims& left = self.sizes();
    const Dims& right = other.sizes();
    require(left.rank() == 2 && right.rank() == 2 && left[1] == right[0],
            "mm: the sizes are not [n, k] and [k, m]");
    Tensor result = Tensor::uninitialized({left[0], right[1]});
    with_matrix(self, [&](const auto& a) {
        with_matrix(other,
                    [&](const auto& b) { matrix(result, left[0], right[1]).noalias() = a * b; });
    });
    return result;
}

Tensor bmm(const Tensor& self, const Tensor& other) {
    const Dims& left = self.sizes();
    const Dims& right = other.sizes();
    require(left.rank() == 3 && right.rank() == 3 && left[0] == right[0] && left[2] == right[1],
            "bmm: the sizes are not [b, n, k] and [b, k, m]");
    const Tensor a = self.contiguous();
    const Tensor b = other.contiguous();
    Tensor result = Tensor::uninitialized({left[0], left[1], right[2]});
    for (std::size_t batch = 0; batch < left[0]; ++batch) {
        matrix(result, left[1], right[2], batch).noalias() =
            matrix(a, left[1], left[2], batch) * matrix(b, right[1], right[2], batch);
    }
    return result;
}

Tensor cat(std::span<const Tensor> parts, std::size_t dim) {
    require(!parts.empty() && dim < parts.front().sizes().rank(), "cat: no such dimension");
    Dims sizes = parts.front().sizes();
    sizes[dim] = 0;
    for (const Tensor& part : parts) {
        Dims rest = part.sizes();
        rest[dim] = sizes[dim];
        require(rest == sizes, "cat: the parts differ in another dimension");
        sizes[dim] += part.sizes()[dim];
    }
    Tensor result = Tensor::uninitialized(sizes);
    std::size_t start = 0;
    for (const Tensor& part : parts) {
        const std::size_t length = part.sizes()[dim];
        slab(result, dim, start, length) = slab(part.contiguous(), dim, 0, length);
        start += length;
    }
    return result;
}

Tensor narrow(const Tensor& self, std::size_t dim, std::size_t start, std::size_t length) {
    const Tensor input = self.contiguous();
    const auto part = slab(input, dim, start, length);
    Dims sizes = input.sizes();
    sizes[dim] = length;
    Tensor result = Tensor::uninitialized(sizes);
    slab(result, dim, 0, length) = part;
    return result;
}

Tensor narrow_backward(const Tensor& gradient, const Dims& sizes, std::size_t dim,
                       std::size_t start) {
    const std::size_t length = gradient.sizes()[dim];
    Tensor result = Tensor::full(sizes, 0);
    slab(result, dim, start, length) = slab(gradient.contiguous(), dim, 0, length);
    return result;
}

}  // namespace tare::jit::kernels
