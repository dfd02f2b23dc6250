#include "diagnostics/stall_watch.hpp"

#include <chika/profiler/detail/signal_block.hpp>

#include "diagnostics/messages.hpp"
#include "diagnostics/wait_graph.hpp"

#include <algorithm>
#include <map>

namespace chika::jobs::detail {
namespace {

// Counts for how many looks in a row each of some values has been seen. It counts looks and not time, so a process that
// was stopped, as in a debugger, has not stalled.
class Stillness {
public:
    explicit Stillness(uint64_t looksNeeded) : m_looksNeeded(looksNeeded) {}

    // Returns true if a value has just stayed for long enough, and no other had done so before it.
    bool Observe(const std::vector<uint64_t>& values) {
        std::map<uint64_t, uint64_t> looks;
        uint64_t most = 0;
        for (const uint64_t value : values) {
            const auto before = m_looks.find(value);
            looks[value] = before != m_looks.end() ? before->second + 1 : 0;
            most = std::max(most, looks[value]);
        }
        m_looks = std::move(looks);
        return most == m_looksNeeded;
    }

private:
    uint64_t m_looksNeeded;
    std::map<uint64_t, uint64_t> m_looks;
};

}  // namespace

void StallWatch::Watch() {
    Runtime& runtime = m_runtime;
    const auto timeout =
        static_cast<uint64_t>(std::min<int64_t>(runtime.Settings().stallTimeout.count(), INT32_MAX)) * 1000;
    const uint64_t looks = std::max<uint64_t>(4, timeout / 1'000'000);
    Stillness stillness(looks);
    for (uint64_t lastProgress = 0;;) {
        Countdown nap(runtime.TicksIn(timeout / looks * 1000));
        while (const uint64_t ticksLeft = nap.TicksLeft()) {
            const auto left = static_cast<uint32_t>(ticksLeft / runtime.TicksPerMicrosecond() + 1);
            if (m_stop.WaitOrInterrupt(left)) return;
        }
        const uint64_t progress = runtime.Progress();
        const bool isBusy = std::exchange(lastProgress, progress) != progress;
        const WaitGraph graph = isBusy && !WaitGraph::MayBeBlocked(runtime) ? WaitGraph() : WaitGraph(runtime);
        // Each waiting thread is judged by itself, so that one which is busy hides no other.
        std::vector<uint64_t> values = graph.HeldUp();
        if (const uint64_t state = graph.Signature(); state != 0) values.push_back(state + progress);
        if (stillness.Observe(values)) ReportStall(runtime.Settings(), graph.Describe());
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
