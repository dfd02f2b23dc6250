#include "diagnostics/stall_watch.hpp"

#include <chika/profiler/detail/signal_block.hpp>

#include "diagnostics/messages.hpp"
#include "diagnostics/wait_graph.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// Tells once when a value has stayed the same for long enough. It counts looks and not time, so a process that was
// stopped, as in a debugger, has not stalled.
class Stillness {
public:
    explicit Stillness(uint64_t looks) : m_looksNeeded(looks) {}

    // 0 stands for nothing to watch.
    bool Observe(uint64_t value) {
        m_looks = std::exchange(m_value, value) == value && value != 0 ? m_looks + 1 : 0;
        return m_looks == m_looksNeeded;
    }
    [[nodiscard]] bool WasStillBefore() const { return m_looks > m_looksNeeded; }

private:
    uint64_t m_looksNeeded;
    uint64_t m_value = 0;
    uint64_t m_looks = 0;
};

}  // namespace

void StallWatch::Watch() {
    Runtime& runtime = m_runtime;
    const auto timeout =
        static_cast<uint64_t>(std::min<int64_t>(runtime.Settings().stallTimeout.count(), INT32_MAX)) * 1000;
    const uint64_t looks = std::max<uint64_t>(4, timeout / 1'000'000);
    Stillness everything(looks);
    Stillness blocked(looks);
    for (uint64_t lastProgress = 0;;) {
        const uint64_t napEnd = Ticks() + runtime.TicksIn(timeout / looks * 1000);
        for (uint64_t now = Ticks(); now < napEnd; now = Ticks()) {
            const auto left = static_cast<uint32_t>((napEnd - now) / runtime.TicksPerMicrosecond() + 1);
            if (m_stop.WaitOrInterrupt(left)) return;
        }
        const uint64_t progress = runtime.Progress();
        const bool isBusy = std::exchange(lastProgress, progress) != progress;
        const WaitGraph graph = isBusy && !WaitGraph::MayBeBlocked(runtime) ? WaitGraph() : WaitGraph(runtime);
        const uint64_t state = graph.Signature();
        const bool allIsStill = everything.Observe(state == 0 ? 0 : state + progress);
        const bool partIsStill = blocked.Observe(graph.BlockedSignature());
        if ((allIsStill || partIsStill) && !everything.WasStillBefore() && !blocked.WasStillBefore()) {
            ReportStall(runtime.Settings(), graph.Describe());
        }
    }
}

bool StallWatch::Start() {
    if (m_runtime.Settings().stallTimeout.count() <= 0) return true;
    const profiler::detail::SignalBlock noSignals;
    return m_thread.Start([](void* self) { static_cast<StallWatch*>(self)->Watch(); }, this);
}

void StallWatch::Stop() {
    m_stop.Post();
    m_thread.Join();
}

}  // namespace chika::jobs::detail
