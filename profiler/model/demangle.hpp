#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace tare::detail {

/// Whether it looks like a C++ symbol or a qualified type name. Short type codes do not count,
/// since they are also plain names: "t" is far more often a transpose than an unsigned short.
inline bool may_be_mangled(std::string_view name) {
    constexpr std::size_t longest = 4096;  // The demangler's stack grows with its input.
    const bool is_type = name.size() > 2 && name[0] == 'N' && name[1] >= '1' && name[1] <= '9' &&
                         name.ends_with('E');
    return (name.starts_with("_Z") || is_type) && name.size() <= longest &&
           name.find('\0') == std::string_view::npos;
}

/// A name that is not mangled is returned unchanged.
inline std::string demangled(std::string_view name) {
    std::string text{name};
    if (char* const plain = may_be_mangled(name)
                                ? abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr)
                                : nullptr) {
        text = plain;
        std::free(plain);
    }
    return text;
}

}  // namespace tare::detail
