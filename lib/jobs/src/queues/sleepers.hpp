#pragma once

#include <chika/jobs/create_info.hpp>

#include "platform/assert.hpp"
#include "platform/sync.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace chika::jobs::detail {

// Puts idle threads to sleep and wakes them, losing no wake-up: see "Sleeping" in PROTOCOL.md.
// Thread 0 is the main thread. It may leave at any moment, so it is never a searcher and is woken last.
template <class S, uint32_t kMostThreads>
class BasicSleepers {
public:
    explicit BasicSleepers(uint32_t threadCount) : m_wordCount((threadCount + 63) / 64) {
        m_asleep.store(0, kRelaxed);
        m_searching.store(0, kRelaxed);
        for (Word& word : m_bits) word.store(0, kRelaxed);
    }

    // After a sequentially consistent write has published work that any thread may run.
    void Notify() {
        if (AnyAsleep() && m_searching.load(kSeqCst) == 0) WakeOne();
    }

    // The same as Notify, for work that only a worker may run.
    void NotifyWorkers() {
        if (AnyAsleep() && m_searching.load(kSeqCst) == 0) WakeWorker();
    }

    // False if nobody was asleep.
    bool WakeOne() { return WakeWorker() || Wake(0); }

    bool WakeWorker() {
        for (uint32_t word = 0; word < m_wordCount; ++word) {
            uint64_t bits = m_bits[word].load(kSeqCst) & (word == 0 ? ~uint64_t{1} : ~uint64_t{0});
            for (; bits != 0; bits &= bits - 1) {
                if (Wake(word * 64 + static_cast<uint32_t>(std::countr_zero(bits)))) return true;
            }
        }
        return false;
    }

    bool Wake(uint32_t thread) {
        if (!IsAsleep(thread) || !ClearBit(thread)) return false;
        m_signals[thread]->Post();
        return true;
    }

    // While a worker is a searcher, new work wakes nobody. In return the last one to stop looks again with `hasWork`,
    // and wakes another if there is some.
    void StartSearching() { m_searching.fetch_add(1, kSeqCst); }
    template <class HasWork>
    void StopSearching(HasWork hasWork) {
        const uint32_t before = m_searching.fetch_sub(1, kSeqCst);
        CHIKA_ASSERT(before != 0);
        if (before == 1 && AnyAsleep() && hasWork()) WakeOne();
    }

    // Announces that the thread is asleep, looks for work once more with `hasWork`, and then calls `block`. That must
    // return whether `signal` was posted. A worker comes back as a searcher.
    template <class HasWork, class Block>
    void Sleep(uint32_t thread, typename S::Signal& signal, bool isSearcher, HasWork hasWork, Block block) {
        m_signals[thread] = &signal;
        m_asleep.fetch_add(1, kSeqCst);
        m_bits[thread / 64].fetch_or(Bit(thread), kSeqCst);
        if (isSearcher) m_searching.fetch_sub(1, kSeqCst);
        if (!hasWork() && block()) return;
        // If another thread cleared the bit, its signal is on the way and must not be left for the next sleep.
        if (!ClearBit(thread)) signal.Wait();
    }

    // A hint. It includes the workers that have been woken and are not running yet.
    [[nodiscard]] uint32_t Searchers() const { return m_searching.load(kRelaxed); }
    [[nodiscard]] bool AnyAsleep() const { return m_asleep.load(kSeqCst) != 0; }
    [[nodiscard]] bool IsAsleep(uint32_t thread) const {
        return (m_bits[thread / 64].load(kSeqCst) & Bit(thread)) != 0;
    }

private:
    using Word = typename S::template Atomic<uint64_t>;
    using Count = typename S::template Atomic<uint32_t>;

    static uint64_t Bit(uint32_t thread) { return uint64_t{1} << thread % 64; }

    // Whoever clears a sleeper's bit does the accounting for it.
    bool ClearBit(uint32_t thread) {
        if ((m_bits[thread / 64].fetch_and(~Bit(thread), kSeqCst) & Bit(thread)) == 0) return false;
        if (thread != 0) StartSearching();
        m_asleep.fetch_sub(1, kSeqCst);
        return true;
    }

    // Every push reads this line, and only falling asleep and waking write it.
    alignas(kFalseSharingRange) Count m_asleep;
    uint32_t m_wordCount;
    std::array<Word, (kMostThreads + 63) / 64> m_bits;
    // Each is written before its bit is set, and read by whoever clears that.
    alignas(kFalseSharingRange) std::array<typename S::Signal*, kMostThreads> m_signals{};
    alignas(kFalseSharingRange) Count m_searching;
};

using Sleepers = BasicSleepers<Sync, kMaximumWorkerCount + 1>;

}  // namespace chika::jobs::detail
