// A libtorch program whose operators are recorded. Run it with TARE_TRACE=run.tare.

#include <ATen/ATen.h>

#include <tare/tare.hpp>
#include <tare/torch.hpp>

// NOLINTNEXTLINE(bugprone-exception-escape): an example leaves errors to the runtime.
int main() {
    const tare::TorchObserver observer;
    const at::Tensor weights = at::randn({50, 10}).set_requires_grad(true);
    for (const long batch : {8, 8, 20}) {
        TARE_RANGE("step");
        at::randn({batch, 50}).mm(weights).sigmoid().sum().backward();
    }
}
