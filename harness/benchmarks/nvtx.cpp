// NVTX attaches a tool for good, at the first call. To measure with and without one in a process,
// this file has a copy of NVTX mode linked in, and fills and empties the tables that they share.

#include <nvtx3/nvToolsExt.h>

#include <optional>
#include <sstream>

#include <tare/nvtx.hpp>

#include "harness/benchmarks/families.hpp"
#include "harness/measure/recorder_subject.hpp"
#include "profiler/nvtx/collector.hpp"

namespace tare::harness {
namespace {

const auto get_export_table = &NVTX_VERSIONED_IDENTIFIER(nvtxGetExportTable);

/// As NVTX leaves them when there is no tool.
void empty_tables() noexcept {
    const auto* const callbacks =
        static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
    for (const NvtxCallbackModule module : {NVTX_CB_MODULE_CORE, NVTX_CB_MODULE_CORE2}) {
        NvtxFunctionTable table = nullptr;
        unsigned size = 0;
        callbacks->GetModuleFunctionTable(module, &table, &size);
        for (unsigned id = 1; id < size; ++id) {
            if (table[id] != nullptr) {
                *table[id] = nullptr;
            }
        }
    }
}

void fill_tables() noexcept {
    empty_tables();
    detail::fill_nvtx_tables(get_export_table);
}

struct Labelled : scenarios::WithoutLinks {
    static inline std::int64_t sequence = 0;
};

/// As in 2018.
struct StreamProbe : Labelled {
    template <class Body>
    void range(const Name& name, Body body) {
        std::stringstream label;
        label << detail::label_of(name).data << ", seq=" << sequence++;
        nvtxRangePushA(label.str().c_str());
        body();
        nvtxRangePop();
    }
};

struct ModeProbe : Labelled {
    template <class Body>
    [[gnu::always_inline]] void range(const Name& name, Body body) {
        push_forward(name, {sequence++});
        body();
        pop();
    }
};

/// What NVIDIA's C++ wrapper does with a registered string.
struct RegisteredProbe : scenarios::WithoutLinks {
    static inline nvtxDomainHandle_t domain = nullptr;
    static inline nvtxEventAttributes_t event{};

    static void fill_and_register() noexcept {
        fill_tables();
        domain = nvtxDomainCreateA("bench");
        event.version = NVTX_VERSION;
        event.size = sizeof(event);
        event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        event.message.registered = nvtxDomainRegisterStringA(domain, "operator");
    }

    template <class Body>
    [[gnu::always_inline]] void range(const Name& /*name*/, Body body) {
        nvtxDomainRangePushEx(domain, &event);
        body();
        nvtxDomainRangePop(domain);
    }
};

/// `Base`, in NVTX mode. The other probes make no call of tare's, so it costs them nothing.
template <class Base>
class InNvtxMode final : public Base {
public:
    /// `set_tables` runs before each sample, since the other rows of the table set them too.
    template <class... Arguments>
    explicit InNvtxMode(void (*set_tables)() noexcept, Arguments&&... arguments)
        : Base{std::forward<Arguments>(arguments)...}, set_tables_{set_tables} {}

    void prepare() override { set_tables_(); }
    void start(RefillObserver* observer) override {
        Base::start(observer);
        Labelled::sequence = 0;
        recording_.emplace(Options{.mode = nvtx_mode()});
    }
    void stop() override {
        recording_.reset();
        Base::stop();
    }

private:
    void (*set_tables_)() noexcept;
    std::optional<Recording> recording_;
};

template <class Probe>
Variant with_no_tool(const char* name) {
    return {name, [] {
                return std::make_unique<InNvtxMode<Subject>>(empty_tables,
                                                             &scenarios::iterate<Probe>);
            }};
}

template <class Probe>
Variant collected(const char* name, void (*attach)() noexcept = fill_tables) {
    return {name, [attach] {
                return std::make_unique<InNvtxMode<RecorderSubject>>(
                    attach, &scenarios::iterate<Probe>, detail::collector_channel(),
                    detail::collector_setup());
            }};
}

}  // namespace

Family nvtx_family(const std::vector<Scenario>& scenarios) {
    Family family = profiler_family("nvtx", short_list(scenarios));
    family.variants.insert(
        family.variants.end(),
        {with_no_tool<StreamProbe>("original"), with_no_tool<ModeProbe>("tare"),
         collected<StreamProbe>("original_collected"), collected<ModeProbe>("tare_collected"),
         collected<RegisteredProbe>("registered_collected", RegisteredProbe::fill_and_register)});
    return family;
}

}  // namespace tare::harness
