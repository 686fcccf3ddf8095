#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

#include <tare/inputs.hpp>

namespace tare::detail {

inline Dtype dtype_of(c10::ScalarType type) noexcept {
    using enum c10::ScalarType;
    switch (type) {
        case Bool:
            return Dtype::boolean;
        case Byte:
            return Dtype::uint8;
        case Char:
            return Dtype::int8;
        case Short:
            return Dtype::int16;
        case Int:
            return Dtype::int32;
        case Long:
            return Dtype::int64;
        case Half:
            return Dtype::float16;
        case BFloat16:
            return Dtype::bfloat16;
        case Float:
            return Dtype::float32;
        case Double:
            return Dtype::float64;
        case ComplexFloat:
            return Dtype::complex64;
        case ComplexDouble:
            return Dtype::complex128;
        default:
            return Dtype::unknown;
    }
}

/// An operator's arguments, for TARE_INPUTS. With `only_shapes` they have no strides, and every
/// number is 0, so that calls of one shape are alike.
template <bool only_shapes>
struct OperatorInputs {
    c10::ArrayRef<const c10::IValue> values;

    friend void tare_describe(auto& inputs, const OperatorInputs& own) {
        for (const c10::IValue& value : own.values) {
            describe(inputs, value);
        }
    }

private:
    static void describe(auto& inputs, const c10::IValue& value) {
        if (!value.isList()) {
            describe_single(inputs, value);
            return;
        }
        if (value.toListRef().empty() && !value.isTensorList() && !value.isOptionalTensorList()) {
            inputs.put(InputTag::no_scalars);
            return;
        }
        inputs.put(InputTag::list_begin);
        for (const c10::IValue& member : value.toListRef()) {
            describe_single(inputs, member);
        }
        inputs.put(InputTag::list_end);
    }

    static void describe_single(auto& inputs, const c10::IValue& value) {
        if (value.isTensor()) {
            describe_tensor(inputs, value.toTensor());
        } else if (value.isInt()) {
            inputs.add(only_shapes ? 0 : value.toInt());
        } else if (value.isDouble()) {
            inputs.add(only_shapes ? 0 : value.toDouble());
        } else if (value.isBool()) {
            inputs.add(!only_shapes && value.toBool());
        } else {
            inputs.put(InputTag::other);
        }
    }

    /// It reads the tensor's own fields. A subclass's sizes() may throw, or call Python.
    static void describe_tensor(auto& inputs, const at::Tensor& tensor) {
        const c10::TensorImpl& fields = *tensor.unsafeGetTensorImpl();
        // PyTorch's profiler too shows an undefined tensor as it does None.
        if (!tensor.defined() || fields.is_nested() || fields.has_symbolic_sizes_strides()) {
            inputs.put(InputTag::other);
        } else {
            const bool has_strides = !only_shapes && !fields.is_sparse() &&
                                     !fields.is_sparse_compressed() && !fields.is_mkldnn();
            inputs.tensor(dtype_of(c10::typeMetaToScalarType(fields.dtype())),
                          fields.sizes_default(),
                          has_strides ? fields.strides_default() : c10::IntArrayRef{});
        }
    }
};

}  // namespace tare::detail
