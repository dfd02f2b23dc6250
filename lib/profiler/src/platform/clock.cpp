#include "platform/clock.hpp"

#include <chika/profiler/detail/recorder.hpp>

#include "immortal.hpp"

#include <algorithm>
#include <cmath>

namespace chika::profiler::detail {
namespace {

struct ClockPair {
    uint64_t ticks = 0;
    std::chrono::steady_clock::time_point time;
};

// Reads both clocks a few times and keeps the quickest attempt, because any one attempt may be interrupted.
ClockPair ReadBothClocks() {
    ClockPair best;
    uint64_t bestWidth = UINT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const uint64_t before = ReadTicks();
        const auto time = std::chrono::steady_clock::now();
        const uint64_t width = ReadTicks() - before;
        if (width < bestWidth) {
            bestWidth = width;
            best = {before + width / 2, time};
        }
    }
    return best;
}

double NanosecondsBetween(const ClockPair& from, const ClockPair& to) {
    return std::chrono::duration<double, std::nano>(to.time - from.time).count();
}

double TicksBetween(const ClockPair& from, const ClockPair& to) {
    return static_cast<double>(static_cast<int64_t>(to.ticks - from.ticks));
}

// Takes the median of three short measurements, because the machine may be suspended during one of them.
double MeasureRateBriefly() {
    constexpr double kSpanNs = 70'000;
    double rates[3];
    for (double& rate : rates) {
        const ClockPair from = ReadBothClocks();
        ClockPair to = ReadBothClocks();
        while (NanosecondsBetween(from, to) < kSpanNs || to.ticks == from.ticks) to = ReadBothClocks();
        rate = NanosecondsBetween(from, to) / TicksBetween(from, to);
    }
    std::sort(std::begin(rates), std::end(rates));
    return rates[1];
}

// Calibrates the processor's counter against steady_clock, and detects system sleep by comparing the two.
class TickClock {
public:
    double Rate() {
        if (const double settled = m_settledRate.load(std::memory_order_relaxed); settled != 0) return settled;
        const std::lock_guard lock(m_mutex);
        Compare();
        return m_rate;
    }

    struct Reading {
        uint64_t ticks;
        uint64_t asleep;
    };

    Reading Read() {
        const std::lock_guard lock(m_mutex);
        Compare();
        return {m_last.ticks, m_asleep};
    }

    std::mutex& Mutex() { return m_mutex; }

private:
    void Compare() {
        if (m_rate == 0) {
            m_rate = MeasureRateBriefly();
            m_last = m_rateFrom = ReadBothClocks();
        }
        const ClockPair now = ReadBothClocks();
        const double elapsedNs = NanosecondsBetween(m_last, now);
        const double extraNs = TicksBetween(m_last, now) * m_rate - elapsedNs;
        // The tolerance grows with the elapsed time, because NTP may slew steady_clock by 0.05%.
        if (std::abs(extraNs) > 2 * kAskAboutSleepEveryNs + elapsedNs * 0.002) {
            m_asleep += static_cast<uint64_t>(std::llround(extraNs / m_rate));
            m_rateFrom = now;
        }
        m_last = now;
        if (m_settledRate.load(std::memory_order_relaxed) == 0) RefineRate();
    }

    // A long interval gives a more precise rate. If that rate disagrees with the short measurements, the machine slept
    // briefly during the interval, so the calibration starts again.
    void RefineRate() {
        constexpr double kLongSpanNs = 100'000'000;
        if (NanosecondsBetween(m_rateFrom, m_last) < kLongSpanNs) return;
        const double rate = NanosecondsBetween(m_rateFrom, m_last) / TicksBetween(m_rateFrom, m_last);
        if (std::abs(rate - m_rate) < m_rate * 0.003) {
            m_settledRate.store(m_rate = rate, std::memory_order_relaxed);
        } else {
            m_rate = MeasureRateBriefly();
            m_rateFrom = m_last;
        }
    }

    std::mutex m_mutex;
    std::atomic<double> m_settledRate{0};
    double m_rate = 0;  // nanoseconds a tick
    ClockPair m_rateFrom;
    ClockPair m_last;
    uint64_t m_asleep = 0;
};

}  // namespace

uint64_t Ticks() noexcept {
    return ReadTicks();
}

double NanosecondsPerTick() noexcept {
    return Immortal<TickClock>().Rate();
}

uint64_t TicksAsleep() noexcept {
    return Immortal<TickClock>().Read().asleep;
}

uint64_t AwakeTicks() noexcept {
    const TickClock::Reading now = Immortal<TickClock>().Read();
    return now.ticks - now.asleep;
}

std::mutex& ClockMutex() {
    return Immortal<TickClock>().Mutex();
}

}  // namespace chika::profiler::detail
