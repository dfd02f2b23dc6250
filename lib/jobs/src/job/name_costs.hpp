// What the scheduler has learnt about the work of each name: see "Learning from the last frame" in PROTOCOL.md.
#pragma once

#include "platform/pages.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace chika::jobs::detail {

// A value that only guides choices. Threads update it without any ordering, and a lost update does no harm. Many
// threads may read it, so a write that would change nothing is left out.
template <class T>
class Estimate {
public:
    [[nodiscard]] T Get() const { return m_value.load(std::memory_order_relaxed); }
    void Set(T value) {
        if (Get() != value) m_value.store(value, std::memory_order_relaxed);
    }

private:
    std::atomic<T> m_value;
};

// Moves a typical time towards a new measurement. One run that was preempted must not change it much. A small
// difference changes nothing, which saves a write to memory that other threads read.
inline float Blend(float typical, float measured) {
    if (measured > 0.9F * typical && measured < 1.1F * typical) return typical;
    return typical == 0 ? measured : typical + 0.3F * (std::min(measured, 3 * typical) - typical);
}

// All times are in ticks. A zeroed record knows nothing.
class alignas(64) NameCost {
public:
    // Who last waited for a job of this name is one of these, or else the name of the job that waited.
    static constexpr uint32_t kNobody = 0;
    static constexpr uint32_t kMainThread = UINT32_MAX;
    static constexpr uint32_t kOtherThread = UINT32_MAX - 1;

    [[nodiscard]] bool IsKnown() const { return m_typical.Get() != 0; }
    [[nodiscard]] float Typical() const { return m_typical.Get(); }
    // Whether a job of this name has lately kept its thread busy for long.
    [[nodiscard]] bool IsLong() const { return m_longScore.Get() != 0; }
    [[nodiscard]] bool IsKnownShort() const { return IsKnown() && !IsLong(); }
    void NoteRun(float ticks, bool wasLong) {
        m_typical.Set(Blend(Typical(), std::max(ticks, 1.0F)));
        // One long run is remembered for 256 short ones. A name that runs all the time is forgiven sooner, because
        // some of its runs are bound to be preempted.
        const int change = wasLong ? 256 : m_submittedInWindow.Get() >= kMeasuredInEachWindow ? -16 : -1;
        m_longScore.Set(static_cast<uint16_t>(std::clamp(m_longScore.Get() + change, 0, 1024)));
    }

    // The longest chain of work from the start of such a job to the end of all that follows it.
    [[nodiscard]] float Path() const { return Typical() + m_children.Get() + After(); }
    // The same from the end of the job. It rises at once, and falls in steps, because a job may end before all of its
    // dependents have been scheduled.
    [[nodiscard]] float After() const { return m_after.Get(); }
    void NoteAfter(float ticks) { m_after.Set(std::max(ticks, (ticks + After()) / 2)); }
    void NoteChild(float ticks) { m_children.Set(std::max(ticks, m_children.Get())); }
    // For when such a job starts, so that children it no longer has are forgotten.
    void FadeChildren() { m_children.Set(m_children.Get() < 1 ? 0 : 0.75F * m_children.Get()); }

    // A tiny name is measured only a few times in each window of time. For the rest of that window it is trusted.
    [[nodiscard]] bool IsTrustedIn(uint32_t window) const { return m_trustedWindow.Get() == window; }
    void NoteMeasuredSubmit(uint32_t window, bool isTiny) {
        const int count =
            m_countedWindow.Get() == window ? std::min(m_submittedInWindow.Get() + 1, kMeasuredInEachWindow) : 1;
        m_countedWindow.Set(window);
        m_submittedInWindow.Set(static_cast<uint8_t>(count));
        if (isTiny && count == kMeasuredInEachWindow) m_trustedWindow.Set(window);
        m_isPolled.Set(false);
    }

    [[nodiscard]] uint32_t Awaiter() const { return m_awaiter.Get(); }
    // Whether the wait was not for the job itself, but for a counter that the job signalled.
    [[nodiscard]] bool SignalsAwaitedCounter() const { return m_signals.Get(); }
    // How many long runs in a row have ended with no wait that needed them.
    [[nodiscard]] uint32_t UnawaitedRuns() const { return m_unawaitedRuns.Get(); }
    static constexpr uint32_t kUnawaitedRunsToBelieve = 2;
    void NoteAwaited(uint32_t awaiter, bool bySignal = false) {
        m_awaiter.Set(awaiter);
        m_unawaitedRuns.Set(0);
        if (bySignal) m_signals.Set(true);
    }
    void NoteUnawaitedRun() {
        m_unawaitedRuns.Set(static_cast<uint8_t>(std::min(UnawaitedRuns() + 1, kUnawaitedRunsToBelieve)));
        if (UnawaitedRuns() < kUnawaitedRunsToBelieve) return;
        m_awaiter.Set(kNobody);
        m_signals.Set(false);
    }
    // Whether the state of such a job has been asked for since one was last scheduled.
    [[nodiscard]] bool IsPolled() const { return m_isPolled.Get(); }
    void NotePoll(bool hasEnded) {
        m_isPolled.Set(true);
        if (!hasEnded) m_awaiter.Set(kNobody);
    }

    // The ticks that one item of a loop takes, or 0 if no such loop has run.
    [[nodiscard]] float ItemTicks() const { return m_itemTicks.Get(); }
    void NoteItemTicks(float ticks) {
        // A small change is not worth writing. One thread's items may have been the cheap ones, so it falls in steps.
        const float before = ItemTicks();
        if (ticks > 1.25F * before || ticks < 0.8F * before) m_itemTicks.Set(std::max({ticks, before / 8, 1e-6F}));
    }

private:
    static constexpr int kMeasuredInEachWindow = 4;

    Estimate<uint32_t> m_trustedWindow;
    Estimate<uint32_t> m_countedWindow;
    Estimate<float> m_typical;
    Estimate<float> m_children;
    Estimate<float> m_after;
    Estimate<float> m_itemTicks;
    Estimate<uint32_t> m_awaiter;
    Estimate<uint16_t> m_longScore;
    Estimate<uint8_t> m_submittedInWindow;
    Estimate<uint8_t> m_unawaitedRuns;
    Estimate<bool> m_signals;
    Estimate<bool> m_isPolled;
};

// A NameCost for each name. Names are numbered as they are first seen, and those beyond the table's size share records.
class NameCosts {
public:
    // If it is off, every name is trusted for good, so no job is measured.
    NameCosts(bool isOn, uint64_t ticksPerMicrosecond, uint32_t threads)
        : m_isOn(isOn),
          m_ticksPerWindow(kWindowMicroseconds * ticksPerMicrosecond),
          m_longTicks(static_cast<float>(kLongMicroseconds * ticksPerMicrosecond)),
          m_tinyTicks(static_cast<float>(kTinyNanoseconds * ticksPerMicrosecond) / 1000),
          m_rankedTicks(static_cast<float>(std::clamp<uint64_t>(threads, kLeastRankedMicroseconds, kLongMicroseconds) *
                                           ticksPerMicrosecond)) {
        m_window.Set(isOn ? 1 : 0);
    }
    [[nodiscard]] bool IsMapped() const { return m_costs.IsMapped(); }
    [[nodiscard]] bool IsOn() const { return m_isOn; }

    NameCost& operator[](uint32_t name) const { return m_costs[name % kSize]; }

    [[nodiscard]] bool IsTrusted(uint32_t name) const { return (*this)[name].IsTrustedIn(m_window.Get()); }
    void NoteMeasuredSubmit(uint32_t name) const {
        NameCost& cost = (*this)[name];
        cost.NoteMeasuredSubmit(m_window.Get(), cost.IsKnownShort() && !IsWorthRanking(cost.Typical()));
    }
    // Submitting reads no clock, so the window is moved on by whoever has just read it anyway.
    void NoteTime(uint64_t now) const {
        // A capture calls this for every job, so the usual case is spared the division.
        if (now - m_window.Get() * m_ticksPerWindow < m_ticksPerWindow || !m_isOn) return;
        m_window.Set(std::max(static_cast<uint32_t>(now / m_ticksPerWindow), 1U));
    }

    // Whether a Low job has lately run for long with nobody waiting for it. The queued ones are then likely to do so
    // too.
    [[nodiscard]] bool AreLowJobsLong() const {
        return m_longLowWindow.Get() != 0 && m_window.Get() - m_longLowWindow.Get() < kWindowsToRememberLongLow;
    }
    void NoteLongLowJob() const { m_longLowWindow.Set(m_window.Get()); }

    [[nodiscard]] bool IsLong(float ticks) const { return ticks >= m_longTicks; }
    [[nodiscard]] bool IsTiny(float ticks) const { return ticks < m_tinyTicks; }
    [[nodiscard]] bool IsWorthRanking(float ticks) const { return ticks >= m_rankedTicks; }

private:
    static constexpr uint32_t kSize = 1U << 16;
    // Half a frame at 60 Hz, so that each frame measures each of its names.
    static constexpr uint64_t kWindowMicroseconds = 8000;
    static constexpr uint32_t kWindowsToRememberLongLow = 1000;
    // A wait that returns this much too late is not noticed in a frame.
    static constexpr uint64_t kLongMicroseconds = 250;
    // About what it costs to hand a job to another core, with the data that it shares with its neighbours.
    static constexpr uint64_t kTinyNanoseconds = 400;
    // Ranking costs a job two turns at a lock that all threads share. That is 2% of a job of this length. The lock gets
    // busier with each thread, so with more threads than this number the limit is one microsecond for each thread.
    static constexpr uint64_t kLeastRankedMicroseconds = 15;

    platform::ZeroedArray<NameCost> m_costs{kSize};
    mutable Estimate<uint32_t> m_window{};
    mutable Estimate<uint32_t> m_longLowWindow{};
    const bool m_isOn;
    const uint64_t m_ticksPerWindow;
    const float m_longTicks;
    const float m_tinyTicks;
    const float m_rankedTicks;
};

}  // namespace chika::jobs::detail
