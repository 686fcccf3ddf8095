#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <unordered_map>

#include "profiler/model/input_text.hpp"
#include "profiler/record/name_table.hpp"
#include "profiler/torch/operator_inputs.hpp"

namespace tare::detail {

/// One thread's cache of the names of operators, which spares it the name table's lock.
class OperatorNames {
public:
    const Label& plain(const char* text) {
        // Most names are a schema's, and stay where they are. Another may take the place of one.
        const Label*& recent = recent_[reinterpret_cast<std::uintptr_t>(text) * scatter >> 54U];
        if (recent == nullptr || std::strcmp(recent->data, text) != 0) [[unlikely]] {
            auto known = plain_.find(text);
            if (known == plain_.end()) {
                const Label label = intern_for(Hook::torch_operator, text);
                known = plain_.try_emplace(label.text(), label).first;
            }
            recent = &known->second;
        }
        return *recent;
    }

    /// Sampling keeps nothing of a call but its name, so this name holds the shapes too. A thread
    /// has a limited number of those, and after them an operator's new shapes count as none.
    NameId with_shapes(const Label& name, c10::ArrayRef<const c10::IValue> inputs) {
        constexpr std::size_t most_names = 100'000;
        const auto start = reinterpret_cast<std::uintptr_t>(words_.data());
        words_[0] = name.id;
        FlatShapes::Encoder encoder{start + sizeof(Word), start + sizeof(words_)};
        encoder.add(OperatorInputs<true>{inputs});
        const std::size_t bytes = encoder.end() - start;
        if (bytes > sizeof(words_)) {
            return name.id;
        }
        key_.assign(reinterpret_cast<const char*>(words_.data()), bytes);
        if (const auto known = shaped_.find(key_); known != shaped_.end()) [[likely]] {
            return known->second;
        }
        if (shaped_.size() == most_names) {
            return name.id;
        }
        const auto shapes = input_texts(FlatShapes::decode({words_.data() + 1, encoder.next()}));
        return shaped_[key_] =
                   intern_for(Hook::torch_operator, name_with_shapes(name.text(), shapes)).id;
    }

private:
    static constexpr std::uint64_t scatter = 0x9E3779B97F4A7C15U;

    std::array<const Label*, 1024> recent_{};  ///< By a hash of the text's address.
    std::unordered_map<std::string_view, Label> plain_;
    std::unordered_map<std::string, NameId> shaped_;
    std::array<Word, 8192> words_{};
    std::string key_;
};

}  // namespace tare::detail
