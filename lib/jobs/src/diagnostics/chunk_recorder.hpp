// Records work that runs without a job for each piece: batches of a loop's chunks, and the parts of a blocking call.
// Most such pieces are too small to record one by one. But the race search must know which could have run side by side,
// so a piece gets a slice of its own as soon as it records something, such as an access.
#pragma once

#include "diagnostics/hooks.hpp"

namespace chika::jobs::detail {

// The slices of one loop on one thread. Chunks that follow each other and record nothing share a slice.
class ChunkSlices {
public:
    ChunkSlices(uint64_t loop, uint32_t name) : m_loop(loop), m_name(name) {}

    [[nodiscard]] uint64_t Loop() const { return m_loop; }

    // Begins a slice at that chunk, unless the open one does. The open one then has all the chunks before it.
    void BeginAt(uint32_t chunk, uint64_t ticks) {
        if (m_first == chunk) return;
        EndBefore(chunk, ticks);
        RecordAt<EventKind::Start>(ticks, m_loop, m_name, uint64_t{m_first = chunk} + 1);
    }
    void EndBefore(uint32_t chunk, uint64_t ticks) {
        if (m_first != kNoSlice)
            RecordAt<EventKind::Complete>(ticks, m_loop, 0, chunk - std::exchange(m_first, kNoSlice));
    }

private:
    static constexpr uint32_t kNoSlice = UINT32_MAX;

    const uint64_t m_loop;
    const uint32_t m_name;
    uint32_t m_first = kNoSlice;
};

// Records what runs while it lives as one slice of a loop. It does nothing if the loop is 0.
class RecordedChunks {
public:
    RecordedChunks(uint64_t loop, uint32_t name, uint32_t first, uint32_t end) : m_slices(loop, name), m_end(end) {
        if (loop != 0) m_slices.BeginAt(first, Ticks());
    }
    RecordedChunks(const RecordedChunks&) = delete;
    RecordedChunks& operator=(const RecordedChunks&) = delete;
    ~RecordedChunks() {
        if (m_slices.Loop() != 0) m_slices.EndBefore(m_end, Ticks());
    }

private:
    ChunkSlices m_slices;
    const uint32_t m_end;
};

// A batch of a loop's chunks. `afterRunning` is where the caller keeps 1 + the chunk that is running.
class BatchRecorder final : profiler::detail::DeferredEvents {
public:
    BatchRecorder(uint64_t loop, uint32_t name, uint32_t first, const uint32_t& afterRunning)
        : m_slices(loop, name), m_afterRunning(afterRunning) {
        m_slices.BeginAt(first, Ticks());
        Begin();
    }
    BatchRecorder(const BatchRecorder&) = delete;
    BatchRecorder& operator=(const BatchRecorder&) = delete;
    ~BatchRecorder() {
        End();
        m_slices.EndBefore(m_afterRunning, Ticks());
    }

private:
    void RecordDeferred(uint64_t ticks) noexcept override { m_slices.BeginAt(m_afterRunning - 1, ticks); }

    ChunkSlices m_slices;
    const uint32_t& m_afterRunning;
};

// The parts of a blocking call that its caller runs on its own stack. They are recorded as the chunks of a virtual
// loop, which the caller submits at the start and waits for at the end. Another thread that takes a part records it as
// a chunk of the same loop.
class CallRecorder final : profiler::detail::DeferredEvents {
public:
    // `flags` are for the loop's SubmitValue. The first part is running from here on.
    CallRecorder(const Hooks& hooks, uint32_t name, uint64_t flags)
        : m_slices(profiler::detail::NewVirtualJob(), name),
          m_submitValue(hooks.SubmitValueOf(Traits().RoutingAs(JobKind::Loop)) | flags),
          m_name(name) {
        if (Begin() < kLevelsAlwaysRecorded) Flush(Ticks());
    }

    [[nodiscard]] uint64_t Id() const { return m_slices.Loop(); }

    // The part that begins with that item is running now. A tiny one need not have a slice of its own.
    void NoteTinyPart(uint32_t item) { m_running = item; }
    void NotePart(uint32_t item) {
        m_running = item;
        if (m_isSubmitted && !m_haveOwnPartsEnded) Flush(Ticks());
    }

    // The caller has run all the parts that it will, up to that item. Only the first call counts.
    void EndOwnParts(uint32_t end, bool haveOthersRunSome) {
        if (std::exchange(m_haveOwnPartsEnded, true)) return;
        if (haveOthersRunSome && !m_isSubmitted) Flush(Ticks());
        End();
        if (m_isSubmitted) m_slices.EndBefore(end, Ticks());
    }

    // Every part has ended.
    void Join() const {
        if (!m_isSubmitted) return;
        const uint64_t now = Ticks();
        RecordAt<EventKind::WaitBegin>(now, Id());
        RecordAt<EventKind::WaitEnd>(now, Id());
    }

private:
    // Predictions need the upper levels of a tree of calls. This many of them show work for 64 threads.
    static constexpr uint32_t kLevelsAlwaysRecorded = 6;

    void RecordDeferred(uint64_t ticks) noexcept override {
        if (!std::exchange(m_isSubmitted, true)) RecordAt<EventKind::SubmitReady>(ticks, Id(), m_name, m_submitValue);
        m_slices.BeginAt(m_running, ticks);
    }

    ChunkSlices m_slices;
    const uint64_t m_submitValue;
    const uint32_t m_name;
    uint32_t m_running = 0;
    bool m_isSubmitted = false;
    bool m_haveOwnPartsEnded = false;
};

}  // namespace chika::jobs::detail
