#include "profiler/control/host_allocator.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <new>
#include <string_view>

namespace tare::detail {
namespace {

/// Null in a program that is linked statically.
const link_map* object_of(const void* address) noexcept {
    Dl_info symbol{};
    void* object = nullptr;
    return dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(object)
                                                                    : nullptr;
}

bool links_tare(const link_map* object) noexcept {
    if (object == nullptr) {
        return false;
    }
    const char* texts = nullptr;
    for (const auto* entry = object->l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader has made it an address.
            texts = reinterpret_cast<const char*>(entry->d_un.d_ptr);
        }
    }
    for (const auto* entry = object->l_ld; texts != nullptr && entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_NEEDED &&
            std::string_view{texts + entry->d_un.d_val}.find("libtare") != std::string_view::npos) {
            return true;
        }
    }
    return object == object_of(reinterpret_cast<const void*>(&links_tare));
}

}  // namespace

bool may_allocator_hold_ranges() noexcept {
    void* (*const plain_new)(std::size_t) = &::operator new;
    return links_tare(object_of(reinterpret_cast<const void*>(&std::calloc))) ||
           links_tare(object_of(reinterpret_cast<const void*>(plain_new)));
}

}  // namespace tare::detail
