#include "harness/history/site/machine_markup.hpp"

#include <fmt/format.h>

namespace tare::harness {

std::string view_attributes(bool is_for_all, std::optional<std::size_t> machine) {
    // The page's script calls the view of all machines -1.
    const std::string own = machine ? fmt::to_string(*machine) : "";
    return is_for_all ? fmt::format(R"(data-views="-1{}{}")", machine ? " " : "", own)
                      : fmt::format(R"(data-views="{}" hidden)", own);
}

std::string line_key(std::size_t index) {
    return fmt::format(
        R"(<svg class="key" viewBox="0 0 28 10" aria-hidden="true"><path class="line l{} d{}" d="M2 5h24"/></svg>)",
        index % 12, index % 5);
}

}  // namespace tare::harness
