// A program with NVTX ranges. Its argument says which it makes.

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <nvtx3/nvtx3.hpp>
#include <string>
#include <thread>

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

#include <tare/nvtx.hpp>
#include <tare/tare.hpp>

namespace {

void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

nvtxEventAttributes_t named(const char* text) {
    nvtxEventAttributes_t event{};
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = text;
    return event;
}

void c_api() {
    nvtxNameOsThreadA(static_cast<std::uint32_t>(gettid()), "main thread");
    require(nvtxRangePop() < 0);
    require(nvtxRangePushA("outer") == 0);
    require(nvtxRangePushW(L"größe 日本 😀") == 1);
    nvtxMarkA(nullptr);
    nvtxMarkW(L"mark");
    require(nvtxRangePop() == 1);
    const nvtxRangeId_t span = nvtxRangeStartA("handed over");
    std::jthread{[span] {
        nvtxNameOsThreadW(static_cast<std::uint32_t>(pthread_self()), L"worker");
        nvtxRangeEnd(span);
        nvtxRangePushA("aten::mul, seq = 3, op_id = 7");
        nvtxRangePop();
    }}.join();
    require(nvtxRangePop() == 0);
}

struct Library {
    static constexpr const char* name = "library";
};
struct Solve {
    static constexpr const char* message = "solve";
};

void wrapper() {
    NVTX3_FUNC_RANGE();
    const nvtx3::scoped_range_in<Library> solve{nvtx3::registered_string_in<Library>::get<Solve>()};
    const nvtx3::unique_range_in<Library> span{L"span"};
    nvtx3::mark_in<Library>("done");
}

void crossed_domains() {
    nvtxDomainHandle_t domain = nvtxDomainCreateW(L"other");
    const nvtxEventAttributes_t second = named("second");
    nvtxRangePushA("around");
    nvtxRangePushA("first");
    require(nvtxDomainRangePushEx(domain, &second) == 0);
    require(nvtxRangePop() == 1);
    require(nvtxRangePushA("inside second") == 1);
    nvtxRangePop();
    require(nvtxDomainRangePop(nvtxDomainCreateA("other")) == 0);
    nvtxMarkA("after");
    nvtxRangePop();
}

void payloads() {
#ifdef NVTX_EXT_PAYLOAD_MODULEID
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    const nvtxEventAttributes_t plain = named("plain push");
    for (int round = 0; round < 2; ++round) {
        nvtxDomainRangePushEx(domain, &plain);
        require(nvtxRangePopPayload(domain, nullptr, 0) == 0);
    }
    struct Texts {
        std::int64_t number = 0;
        const char* pointer = "pointed to";
        std::array<char, 4> embedded{'f', 'u', 'l', 'l'};
        nvtxStringHandle_t registered = nullptr;
    };
    const Texts texts{.registered = nvtxDomainRegisterStringA(domain, "registered")};
    const auto payload = [&](std::uint64_t type, std::size_t length, std::size_t offset) {
        const nvtxPayloadSchemaEntry_t entry{NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE,
                                             type,
                                             nullptr,
                                             nullptr,
                                             length,
                                             offset,
                                             nullptr,
                                             nullptr};
        nvtxPayloadSchemaAttr_t schema{};
        schema.fieldMask =
            NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
            NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES;
        schema.name = "schema";
        schema.type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC;
        schema.entries = &entry;
        schema.numEntries = 1;
        return nvtxPayloadData_t{nvtxPayloadSchemaRegister(domain, &schema), sizeof(texts), &texts};
    };
    const std::array all{payload(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 0, offsetof(Texts, pointer)),
                         payload(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 4, offsetof(Texts, embedded)),
                         payload(NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE, 0,
                                 offsetof(Texts, registered)),
                         payload(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 0, sizeof(texts))};
    for (const nvtxPayloadData_t& each : all) {
        require(nvtxRangePushPayload(domain, &each, 1) == 0);
        nvtxDomainRangePop(domain);
    }
    nvtxMarkPayload(domain, nullptr, 0);
    nvtxRangeEndPayload(domain, nvtxRangeStartPayload(domain, all.data(), 1), nullptr, 0);
#endif
}

void children() {
    const nvtx3::scoped_range parent{"parent"};
    for (const char* name : {"child", "", "child"}) {
        if (fork() == 0) {
            if (*name != '\0') {
                const nvtx3::scoped_range child{name};
            }
            std::exit(EXIT_SUCCESS);
        }
        wait(nullptr);
    }
}

void tare_ranges(const tare::Options& options) {
    const tare::Name mul{"mul"};
    tare::Recording recording{options};
    for (int step = 0; step < 3; ++step) {
        TARE_RANGE("step");
        TARE_INPUTS(step);
        const tare::AsyncSpan span{"span"};
        const tare::Sequence sequence = tare::next_sequence();
        tare::push_forward(mul, sequence);
        TARE_MARK("mark");
        tare::pop();
        tare::Chain chain;
        chain.next(mul);
        {
            const tare::KernelScope kernel{tare::Name{"kernel"}};
        }
        chain.next(tare::Name{"add"});
        TARE_RANGE_DYNAMIC(std::to_string(step));
        tare::push_backward(tare::Name{"MulBackward"}, sequence);
        tare::pop();
    }
    recording.stop().save(options.mode ? "forwarded.json" : "cpu.json");
}

void killed() {
    nvtxMarkA("before the kill");
    static_cast<void>(std::raise(SIGKILL));
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an abort fails the test, as it should.
int main(int argc, char** argv) {
    const std::map<std::string, void (*)()> acts{
        {"c", c_api},
        {"wrapper", wrapper},
        {"crossed", crossed_domains},
        {"payloads", payloads},
        {"children", children},
        {"killed", killed},
        {"cpu_mode", [] { tare_ranges({}); }},
        {"nvtx_mode", [] { tare_ranges({.mode = tare::nvtx_mode()}); }}};
    for (int index = 1; index < argc; ++index) {
        acts.at(argv[index])();
    }
}
