#include "profiler/model/input_text.hpp"

#include <array>
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tare::detail {
namespace {

/// PyTorch's names, in the order of Dtype.
std::string dtype_name(Dtype dtype) {
    constexpr std::array names{"unknown",
                               "bool",
                               "unsigned char",
                               "signed char",
                               "short int",
                               "int",
                               "long int",
                               "c10::Half",
                               "c10::BFloat16",
                               "float",
                               "double",
                               "c10::complex<float>",
                               "c10::complex<double>"};
    const auto index = static_cast<std::size_t>(dtype);
    return names.at(index < names.size() ? index : 0);
}

template <class Items>
std::string bracketed(const Items& items, const char* separator = ",") {
    return fmt::format("[{}]", fmt::join(items, separator));
}

InputText take_one(std::span<const Input>& rest);

InputText take_list(std::span<const Input>& rest) {
    std::vector<std::string> dims;
    std::vector<std::string> strides;
    std::vector<std::string> values;
    while (!rest.empty() && rest.front().tag != InputTag::list_end) {
        const InputTag tag = rest.front().tag;
        const InputText member = take_one(rest);
        const bool has_dims = tag == InputTag::tensor || tag == InputTag::list_begin;
        dims.push_back(has_dims ? member.dims : "null");
        strides.push_back(has_dims ? member.strides : "null");
        if (!member.value.empty()) {
            values.push_back(member.value);
        }
    }
    rest = rest.subspan(rest.empty() ? 0 : 1);
    if (!values.empty() && values.size() == dims.size()) {
        return {.type = "ScalarList", .value = bracketed(values, ", ")};
    }
    return {"TensorList", bracketed(dims), bracketed(strides), ""};
}

InputText take_one(std::span<const Input>& rest) {
    const Input& input = rest.front();
    rest = rest.subspan(1);
    switch (input.tag) {
        case InputTag::tensor:
            return {dtype_name(input.dtype), bracketed(input.sizes), bracketed(input.strides), ""};
        case InputTag::undefined:
            return {.type = "UndefinedTensor", .value = ""};
        case InputTag::boolean:
            return {.type = "Scalar", .value = input.bits != 0 ? "True" : "False"};
        case InputTag::integer:
            return {.type = "Scalar",
                    .value = fmt::to_string(static_cast<std::int64_t>(input.bits))};
        case InputTag::natural:
            return {.type = "Scalar", .value = fmt::to_string(input.bits)};
        case InputTag::real:
            return {.type = "Scalar", .value = fmt::to_string(std::bit_cast<double>(input.bits))};
        case InputTag::no_scalars:
            return {.type = "ScalarList", .value = "[]"};
        case InputTag::list_begin:
            return take_list(rest);
        default:
            return {};
    }
}

std::size_t members_of(std::string_view list) {
    std::size_t commas = 0;
    int depth = 0;
    for (const char character : list) {
        depth += static_cast<int>(character == '[') - static_cast<int>(character == ']');
        commas += character == ',' && depth == 1 ? 1U : 0U;
    }
    return list == "[]" ? 0 : commas + 1;
}

}  // namespace

std::vector<InputText> input_texts(std::span<const Input> inputs) {
    std::vector<InputText> texts;
    while (!inputs.empty()) {
        texts.push_back(take_one(inputs));
    }
    return texts;
}

std::string name_with_shapes(std::string_view name, std::span<const InputText> inputs) {
    std::string text{name};
    for (const InputText& input : inputs) {
        text.append(1, '\0').append(input.type).append(1, '\0').append(input.dims);
    }
    return text;
}

std::vector<InputText> take_shapes(std::string_view& name) {
    std::string_view rest = name;
    const auto take_part = [&] {
        const std::string_view part = rest.substr(0, rest.find('\0'));
        rest.remove_prefix(std::min(rest.size(), part.size() + 1));
        return part;
    };
    name = take_part();
    std::vector<InputText> inputs;
    while (!rest.empty()) {
        InputText& input = inputs.emplace_back();
        input.type = take_part();
        // It goes into JSON as it is, and a damaged file may hold anything.
        if (const std::string_view dims = take_part();
            dims.find_first_not_of("[],-0123456789nul") == std::string_view::npos) {
            input.dims = dims;
        }
    }
    return inputs;
}

std::string shape_text(std::span<const InputText> inputs) {
    std::string text;
    for (const InputText& input : inputs) {
        text += text.empty() ? "" : ", ";
        if (input.type == "TensorList") {
            text += fmt::format("TensorList({}){}", members_of(input.dims), input.dims);
        } else if (input.type.starts_with("Scalar") || input.type == "UndefinedTensor") {
            text += input.type;
        } else {
            text += input.type.empty() && input.dims == "[]" ? "Other" : input.type + input.dims;
        }
    }
    return text;
}

}  // namespace tare::detail
