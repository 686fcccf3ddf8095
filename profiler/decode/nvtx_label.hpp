#pragma once

#include <string>
#include <string_view>

#include "profiler/model/span.hpp"

namespace tare::detail {

/// An NVTX message as PyTorch or tare writes it, such as "aten::mul, seq = 3, op_id = 17". The
/// fields differ from call to call, and would give each call a row of its own.
struct SplitLabel {
    std::string_view name;
    std::string_view fields;

    explicit SplitLabel(std::string_view message) : name{message} {
        for (std::size_t at = 0; (at = message.find(", ", at)) != std::string_view::npos; ++at) {
            if (starts_with_field(message.substr(at + 2))) {
                name = message.substr(0, at);
                fields = message.substr(at + 2);
                return;
            }
        }
    }

    /// Gives the span its category and its fields, if it has either.
    void describe(Span& span, std::string_view domain) const {
        if (!domain.empty()) {
            span.edit_details().category = domain;
        }
        if (!fields.empty()) {
            span.edit_details().arguments.push_back({"label_fields", std::string{fields}});
        }
    }

private:
    static bool starts_with_field(std::string_view text) {
        for (const std::string_view key : {"seq=", "stashed seq=", "seq = ", "op_id = "}) {
            if (text.starts_with(key) && text.find_first_of("0123456789") == key.size()) {
                return true;
            }
        }
        return text.starts_with("sizes = [");
    }
};

}  // namespace tare::detail
