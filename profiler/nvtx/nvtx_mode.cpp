#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <charconv>

#include <tare/nvtx.hpp>

#include "profiler/record/back_end.hpp"

namespace tare {
namespace {

/// A message, on the stack.
class Label {
public:
    explicit Label(const detail::BackEndEvent& event) noexcept {
        char* end = text_.data() + event.name.copy(text_.data(), most_name_bytes);
        if (event.link.number >= 0) {
            end = std::ranges::copy(
                      std::string_view{event.is_backward ? ", stashed seq=" : ", seq="}, end)
                      .out;
            end = std::to_chars(end, &text_.back(), event.link.number).ptr;
        }
        *end = '\0';
    }

    [[nodiscard]] const char* c_str() const noexcept { return text_.data(); }

private:
    static constexpr std::size_t most_name_bytes = 4000;

    std::array<char, most_name_bytes + 40> text_;
};

/// What a push returns is ignored: with no tool it is negative, and a pop is owed all the same.
struct NvtxMode final : detail::BackEnd, detail::Forwarder {
    void prepare(detail::Setup& setup) const override { setup.forwarder = this; }

    void push(const detail::BackEndEvent& range) const noexcept override {
        nvtxRangePushA(Label{range}.c_str());
    }
    void pop() const noexcept override { nvtxRangePop(); }
    void mark(std::string_view name) const noexcept override {
        nvtxMarkA(Label{detail::BackEndEvent{name}}.c_str());
    }
    [[nodiscard]] std::uint64_t start_span(std::string_view name) const noexcept override {
        return nvtxRangeStartA(Label{detail::BackEndEvent{name}}.c_str());
    }
    void end_span(std::uint64_t id) const noexcept override { nvtxRangeEnd(id); }
};

}  // namespace

Mode nvtx_mode() { return {Mode{}, &detail::immortal<NvtxMode>()}; }

}  // namespace tare
