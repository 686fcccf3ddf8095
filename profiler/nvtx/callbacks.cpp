// What NVTX calls. Nothing here throws or takes a lock for a plain event.

#include <pthread.h>

#include <bit>
#include <string>
#include <vector>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <tare/detail/default_clock.hpp>
#include <tare/detail/recorder.hpp>
#include <tare/recording.hpp>

#include "profiler/control/settings.hpp"
#include "profiler/control/trace_stream.hpp"
#include "profiler/decode/nvtx_message.hpp"
#include "profiler/nvtx/collector.hpp"
#include "profiler/nvtx/payload_names.hpp"
#include "profiler/record/events.hpp"
#include "profiler/record/session.hpp"

namespace tare::detail {
namespace {

using Collector = Recorder<DefaultClock, MessageNames>;

/// Each domain has a stack of its own, and the recorder has one for them all.
struct OpenRange {
    NameId domain;
    int level;
    Ticks popped_at;  ///< Set if it has been popped, and waits for those above it.
};
using OpenRanges = std::vector<OpenRange>;

constinit thread_local OpenRanges* own_ranges = nullptr;

/// A key rather than a thread_local, so that NVTX calls in the program's own destructors work.
[[gnu::noinline, gnu::cold]] OpenRanges* attach_thread() noexcept {
    static pthread_key_t key;
    [[maybe_unused]] static const int made = pthread_key_create(&key, [](void* ranges) {
        delete static_cast<OpenRanges*>(ranges);
        own_ranges = nullptr;
        forget_nvtx_thread();
    });
    own_ranges = new (std::nothrow) OpenRanges;
    pthread_setspecific(key, own_ranges);
    note_nvtx_thread();
    return own_ranges;
}

[[gnu::always_inline]] inline OpenRanges* attached() noexcept {
    return own_ranges != nullptr ? own_ranges : attach_thread();
}

template <Kind kind, class Payload>
[[gnu::always_inline]] inline void emit(typename Payload::Key key) noexcept {
    if (const Epoch epoch = Collector::live(); epoch != off) {
        Collector::emit<kind, Payload>(epoch, key);
    }
}

[[gnu::always_inline]] inline OpenRange* innermost_of(OpenRanges& ranges, NameId domain) noexcept {
    for (OpenRange* range = ranges.data() + ranges.size(); range != ranges.data();) {
        --range;
        if (range->domain == domain && range->popped_at == 0) {
            return range;
        }
    }
    return nullptr;
}

[[gnu::always_inline]] inline int push(Message message) noexcept {
    OpenRanges* const ranges = attached();
    if (ranges == nullptr) {
        return -1;
    }
    const OpenRange* const outer = innermost_of(*ranges, message.domain);
    const int level = outer != nullptr ? outer->level + 1 : 0;
    try {
        ranges->push_back({message.domain, level, 0});
    } catch (const std::bad_alloc&) {
        return -1;
    }
    emit<Kind::begin, MessageNames>(message);
    return level;
}

[[gnu::noinline]] void end_popped(OpenRanges& ranges) noexcept {
    for (; !ranges.empty() && ranges.back().popped_at != 0; ranges.pop_back()) {
        emit<Kind::attachment, PoppedEarlyPayload>(ranges.back().popped_at);
        emit<Kind::end, NoPayload>({});
    }
}

[[gnu::always_inline]] inline int pop(NameId domain) noexcept {
    OpenRanges* const ranges = attached();
    OpenRange* const range = ranges != nullptr ? innermost_of(*ranges, domain) : nullptr;
    if (range == nullptr) [[unlikely]] {
        count_stray_end(Collector::State::channel(), Collector::live());
        return -1;
    }
    const int level = range->level;
    if (range != &ranges->back()) [[unlikely]] {
        const Cursor& cursor = Collector::State::cursor();
        range->popped_at = cursor.epoch() != off ? writer_of(cursor).steady_now() : 1;
        return level;
    }
    emit<Kind::end, NoPayload>({});
    ranges->pop_back();
    if (!ranges->empty() && ranges->back().popped_at != 0) [[unlikely]] {
        end_popped(*ranges);
    }
    return level;
}

int mark(Message message) noexcept {
    attached();
    emit<Kind::mark, MessageNames>(message);
    return 0;
}

nvtxRangeId_t start(Message message) noexcept {
    static constinit std::atomic<std::uint64_t> started{0};
    attached();
    const std::uint64_t id = ++started;
    emit<Kind::async_begin, StartedMessage>({id, message});
    return id;
}

void end(nvtxRangeId_t id) noexcept { emit<Kind::async_end, AsyncPayload<false>>({id, {}}); }

// A handle is the id of its interned text, and points nowhere.
NameId id_of(const void* handle) noexcept {
    return static_cast<NameId>(reinterpret_cast<std::uintptr_t>(handle));
}

template <class Handle>
Handle handle_for(Message name) noexcept {
    const std::uintptr_t id = intern(name.text).id;
    return std::bit_cast<Handle>(id);
}

/// Calls `use` with the message that any of NVTX's forms of text stands for.
template <class Use>
[[gnu::always_inline]] inline auto with_message(NameId domain, const char* text, Use use) noexcept {
    return use(Message{domain, 0, text != nullptr ? text : ""});
}

/// As UTF-8, whatever the locale. Without memory it is cut short.
std::string narrowed(const wchar_t* text) noexcept {
    std::string bytes;
    try {
        for (; text != nullptr && *text != 0; ++text) {
            const auto code = std::min<char32_t>(static_cast<char32_t>(*text), 0x110000);
            const unsigned more =
                (code >= 0x80 ? 1U : 0U) + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
            bytes += static_cast<char>((more > 0 ? 0xFF80U >> more : 0U) | code >> (6 * more));
            for (unsigned left = more; left > 0; --left) {
                bytes += static_cast<char>(0x80U | (code >> (6 * (left - 1)) & 0x3FU));
            }
        }
    } catch (const std::bad_alloc&) {
        return bytes;
    }
    return bytes;
}

template <class Use>
[[gnu::noinline]] auto with_message(NameId domain, const wchar_t* text, Use use) noexcept {
    return use(Message{domain, 0, narrowed(text)});
}

template <class Use>
[[gnu::always_inline]] inline auto with_message(NameId domain, const nvtxEventAttributes_t* event,
                                                Use use) noexcept {
    const int type = event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN;
    if (type == NVTX_MESSAGE_TYPE_REGISTERED) {
        return use(Message{domain, id_of(event->message.registered)});
    }
    if (type == NVTX_MESSAGE_TYPE_UNICODE) {
        return with_message(domain, event->message.unicode, use);
    }
    return with_message(domain, type == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : nullptr,
                        use);
}

template <auto use>
struct Calling {
    [[gnu::always_inline]] auto operator()(Message message) const noexcept { return use(message); }
};

template <class Result, auto use, class Text>
Result in_default_domain(Text text) noexcept {
    return static_cast<Result>(with_message(0, text, Calling<use>{}));
}

template <class Result, auto use, class Text = const nvtxEventAttributes_t*>
Result in_domain(nvtxDomainHandle_t domain, Text text) noexcept {
    return static_cast<Result>(with_message(id_of(domain), text, Calling<use>{}));
}

template <class Text>
void name_thread(std::uint32_t system_id, Text text) noexcept {
    attached();
    with_message(0, text, [system_id](Message name) { name_nvtx_thread(system_id, name.text); });
}

#ifdef TARE_HAS_NVTX_PAYLOADS
template <class Result, auto use>
Result with_payloads(nvtxDomainHandle_t domain, const nvtxPayloadData_t* payloads,
                     std::size_t count) noexcept {
    return static_cast<Result>(
        use(message_in(id_of(domain), {payloads, payloads != nullptr ? count : 0})));
}
#endif

class Table {
public:
    Table(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) noexcept {
        if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) {
            size_ = 0;
        }
    }

    template <class Function>
    void set(unsigned id, Function* function) const noexcept {
        if (id < size_ && slots_[id] != nullptr) {
            *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
        }
    }

    /// The forms with attributes, with text and with wide text have ids in that order.
    template <class Result, auto use>
    void set_three(unsigned first) const noexcept {
        set(first, &in_default_domain<Result, use, const nvtxEventAttributes_t*>);
        set(first + 1, &in_default_domain<Result, use, const char*>);
        set(first + 2, &in_default_domain<Result, use, const wchar_t*>);
    }

    [[nodiscard]] bool exists() const noexcept { return size_ > 0; }

private:
    NvtxFunctionTable slots_ = nullptr;
    unsigned size_ = 0;
};

}  // namespace

Channel& collector_channel() noexcept { return Collector::State::channel(); }
Cursor& collector_cursor() noexcept { return Collector::State::cursor(); }

Setup collector_setup() { return with_names<MessageNames>(stream_setup(with_environment({}))); }

void forget_own_nvtx_ranges() noexcept { own_ranges = nullptr; }

bool fill_nvtx_tables(const void* (*get_export_table)(std::uint32_t id)) noexcept {
    const auto* const callbacks =
        static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
    if (callbacks == nullptr) {
        return false;
    }
    const Table core{*callbacks, NVTX_CB_MODULE_CORE};
    core.set_three<void, mark>(NVTX_CBID_CORE_MarkEx);
    core.set_three<nvtxRangeId_t, start>(NVTX_CBID_CORE_RangeStartEx);
    core.set_three<int, push>(NVTX_CBID_CORE_RangePushEx);
    core.set(NVTX_CBID_CORE_RangeEnd, &end);
    core.set(NVTX_CBID_CORE_RangePop, +[]() noexcept { return pop(0); });
    core.set(NVTX_CBID_CORE_NameOsThreadA, &name_thread<const char*>);
    core.set(NVTX_CBID_CORE_NameOsThreadW, &name_thread<const wchar_t*>);

    using Domain = nvtxDomainHandle_t;
    using String = nvtxStringHandle_t;
    const Table domains{*callbacks, NVTX_CB_MODULE_CORE2};
    domains.set(NVTX_CBID_CORE2_DomainMarkEx, &in_domain<void, mark>);
    domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, &in_domain<nvtxRangeId_t, start>);
    domains.set(
        NVTX_CBID_CORE2_DomainRangeEnd,
        +[](Domain /*domain*/, nvtxRangeId_t id) noexcept { end(id); });
    domains.set(NVTX_CBID_CORE2_DomainRangePushEx, &in_domain<int, push>);
    domains.set(
        NVTX_CBID_CORE2_DomainRangePop, +[](Domain domain) noexcept { return pop(id_of(domain)); });
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringA,
                &in_domain<String, handle_for<String>, const char*>);
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringW,
                &in_domain<String, handle_for<String>, const wchar_t*>);
    domains.set(NVTX_CBID_CORE2_DomainCreateA,
                &in_default_domain<Domain, handle_for<Domain>, const char*>);
    domains.set(NVTX_CBID_CORE2_DomainCreateW,
                &in_default_domain<Domain, handle_for<Domain>, const wchar_t*>);
    return core.exists();
}

void fill_nvtx_extension([[maybe_unused]] const void* module_info) noexcept {
#ifdef TARE_HAS_NVTX_PAYLOADS
    const auto& module = *static_cast<const nvtxExtModuleInfo_t*>(module_info);
    if (module.moduleId != NVTX_EXT_PAYLOAD_MODULEID || module.segmentsCount == 0) {
        return;
    }
    const auto set = [&](std::size_t id, auto* function) {
        if (id < module.segments->slotCount) {
            module.segments->functionSlots[id] = reinterpret_cast<std::intptr_t>(function);
        }
    };
    using Domain = nvtxDomainHandle_t;
    using Payloads = const nvtxPayloadData_t*;
    set(
        NVTX3EXT_CBID_nvtxPayloadSchemaRegister,
        +[](Domain domain, const nvtxPayloadSchemaAttr_t* schema) noexcept {
            return register_schema(id_of(domain), schema);
        });
    set(NVTX3EXT_CBID_nvtxMarkPayload, &with_payloads<void, mark>);
    set(NVTX3EXT_CBID_nvtxRangePushPayload, &with_payloads<int, push>);
    set(NVTX3EXT_CBID_nvtxRangeStartPayload, &with_payloads<nvtxRangeId_t, start>);
    set(
        NVTX3EXT_CBID_nvtxRangePopPayload,
        +[](Domain domain, Payloads /*payloads*/, std::size_t /*count*/) noexcept {
            return pop(id_of(domain));
        });
    set(
        NVTX3EXT_CBID_nvtxRangeEndPayload,
        +[](Domain /*domain*/, nvtxRangeId_t id, Payloads /*payloads*/,
            std::size_t /*count*/) noexcept { end(id); });
#endif
}

}  // namespace tare::detail
