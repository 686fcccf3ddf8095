#include <ATen/record_function.h>

#include <atomic>
#include <stdexcept>

#include <tare/sequence.hpp>
#include <tare/torch.hpp>

#include "profiler/base/thread_object.hpp"
#include "profiler/record/hook_meter.hpp"
#include "profiler/record/session.hpp"
#include "profiler/torch/operator_names.hpp"

namespace tare {
namespace detail {
namespace {

using Context = std::unique_ptr<at::ObserverContext>;

constinit std::atomic<bool> has_observer{false};
constinit bool annotations_nest = true;

/// What a thread keeps between operators.
struct ObservedThread {
    OperatorNames names;
    Epoch epoch = off;  ///< The recording that the next two are for.
    bool is_sampled = false;
    int operators_until_calibration = 0;
    ProbeRecording probe;
};

constinit thread_local ObservedThread* own_thread = nullptr;

/// A range that may end on another thread, or outside the range that it began in.
struct Annotation final : at::ObserverContext {
    Nesting scope = no_scope;
    AsyncSpan span;
};

bool is_annotation(const at::RecordFunction& call) {
    return call.scope() == at::RecordScope::USER_SCOPE || call.isAsync();
}

/// Its name is copied, as it may hold the number of a step.
Context begin_annotation(const at::RecordFunction& call) {
    auto annotation = std::make_unique<Annotation>();
    if (annotations_nest && !call.isAsync()) {
        annotation->scope = Shipped::begin_scope<Kind::begin_text, InlineCopyNames>(call.name());
    } else {
        annotation->span = AsyncSpan{call.name()};
    }
    return annotation;
}

/// PyTorch numbers its own threads, and both ends of a link go by those numbers.
void begin_traced(const at::RecordFunction& call, const Label& name) {
    if (call.seqNr() >= 0 && call.scope() == at::RecordScope::BACKWARD_FUNCTION) {
        push_linked<Kind::backward>(
            name, {call.seqNr(), static_cast<std::uint32_t>(call.forwardThreadId())});
    } else if (call.seqNr() >= 0 && call.forwardThreadId() == 0) {
        push_linked<Kind::forward>(name,
                                   {call.seqNr(), static_cast<std::uint32_t>(call.threadId())});
    } else if (Nesting began = no_scope; !HookPath::try_begin(shipped_cursor, name.id, began)) {
        Shipped::push(name);
    }
    if (!call.inputs().empty()) {
        record_inputs(OperatorInputs<false>{call.inputs()});
    }
}

/// A tensor with sizes and no data. To make a real one would run an operator.
at::Tensor probe_matrix() {
    auto fields = c10::make_intrusive<c10::TensorImpl>(c10::DispatchKeySet{c10::DispatchKey::CPU},
                                                       caffe2::TypeMeta::Make<float>(),
                                                       c10::Device{c10::kCPU});
    fields->set_sizes_contiguous({8, 50});
    return at::Tensor{std::move(fields)};
}

Context begin_probed(const at::RecordFunction& call) {
    ObservedThread& thread = *own_thread;
    const Label& name = thread.names.plain(call.name());
    if (thread.is_sampled) {
        thread.names.with_shapes(name, call.inputs());
    }
    if (Nesting began = no_scope;
        !HookPath::try_begin(thread.probe.cursor, ProbeRecording::name, began)) {
        thread.probe.stamp_begin();
    }
    return nullptr;
}

void end_probed(const at::RecordFunction& /*call*/, at::ObserverContext* /*context*/) {
    if (ProbeRecording& probe = own_thread->probe; !HookPath::try_end(probe.cursor)) {
        probe.stamp_end();
    }
}

/// Does what PyTorch's dispatcher does for an observer, around no work. A real operator would be
/// seen by the program's other observers and dispatch modes.
void run_probe_calls(const at::Tensor& matrix) {
    at::StepCallbacks callbacks{at::RecordFunction::currentThreadId(), at::RecordScope::FUNCTION};
    callbacks.callbacks_.push_back({begin_probed, end_probed});
    callbacks.needs_inputs_ = true;
    for (int done = 0; done < ProbeRecording::calls; ++done) {
        at::RecordFunction call{at::StepCallbacks{callbacks}};
        const std::array<const c10::IValue, 2> inputs{matrix, matrix};
        call.before("tare::probe", c10::ArrayRef<const c10::IValue>(inputs.data(), inputs.size()));
    }
}

[[gnu::cold]] void calibrate_observer(ObservedThread& thread) {
    thread.operators_until_calibration = 8192;
    if (const std::optional<HookMeter> meter = HookMeter::of_this_thread()) {
        const Ticks start = meter->now();
        const at::Tensor matrix = probe_matrix();
        meter->record(Hook::torch_operator,
                      meter->cost_of([&] { run_probe_calls(matrix); }, thread.probe, 0));
        meter->record_own_time(meter->now() - start);
    }
}

Context begin_operator(const at::RecordFunction& call) {
    const Epoch epoch = Shipped::live();
    if (epoch == off) {
        return nullptr;
    }
    if (is_annotation(call)) {
        return begin_annotation(call);
    }
    ObservedThread& thread = own_thread != nullptr ? *own_thread : make_thread_object(own_thread);
    if (std::exchange(thread.epoch, epoch) != epoch) [[unlikely]] {
        thread.operators_until_calibration = 0;
        change_if_running(shipped_channel, epoch, [&](const Session& session) {
            thread.is_sampled = session.setup.samples;
        });
    }
    const Label& name = thread.names.plain(call.name());
    if (thread.is_sampled && !call.inputs().empty()) {
        Shipped::emit_in_any<Kind::begin, InternedNames>(
            thread.names.with_shapes(name, call.inputs()));
    } else {
        begin_traced(call, name);
    }
    if (--thread.operators_until_calibration < 0) [[unlikely]] {
        calibrate_observer(thread);
    }
    return nullptr;
}

void end_operator(const at::RecordFunction& call, at::ObserverContext* context) {
    if (!is_annotation(call)) {
        if (!Shipped::is_live() || !HookPath::try_end(shipped_cursor)) {
            Shipped::pop();
        }
    } else if (auto* const annotation = static_cast<Annotation*>(context)) {
        Shipped::end_scope(annotation->scope);
        annotation->span.end();
    }
}

}  // namespace
}  // namespace detail

TorchObserver::TorchObserver(Options options) {
    using namespace detail;
    if (has_observer.exchange(true)) {
        throw std::logic_error{"another tare::TorchObserver exists"};
    }
    annotations_nest = options.annotations_nest;
    callback_ = at::addGlobalCallback(
        at::RecordFunctionCallback{begin_operator, end_operator}.needsInputs(true));
}

TorchObserver::~TorchObserver() {
    at::removeCallback(callback_);
    detail::has_observer = false;
}

}  // namespace tare
