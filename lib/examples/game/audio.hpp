// The audio thread. The device asks it for a buffer every 10 ms, and must have it before it asks again.
#pragma once

#include "work.hpp"

#include <chika/jobs.hpp>

#include <atomic>
#include <thread>

namespace game {

class Audio {
public:
    explicit Audio(chika::jobs::JobSystem& jobs) : m_jobs(jobs) {}
    Audio(const Audio&) = delete;
    Audio& operator=(const Audio&) = delete;
    ~Audio() { m_isStopping = true; }

    [[nodiscard]] uint32_t Buffers() const { return m_buffers; }
    [[nodiscard]] uint32_t MissedBuffers() const { return m_missed; }

private:
    void Run() {
        constexpr std::chrono::milliseconds kPeriod(10);
        // An attached thread runs the job that it waits for itself, so it never depends on a free worker.
        const chika::jobs::AttachedThread attached(m_jobs, "Audio");
        for (Clock::time_point due = Clock::now() + kPeriod; !m_isStopping; due += kPeriod) {
            chika::jobs::ScopedJob(m_jobs, m_jobs.Schedule("Mix", [] { Work(200); })).Wait();
            ++m_buffers;
            if (Clock::now() > due) ++m_missed;
            std::this_thread::sleep_until(due);
        }
    }

    chika::jobs::JobSystem& m_jobs;
    std::atomic<uint32_t> m_buffers = 0;
    std::atomic<uint32_t> m_missed = 0;
    std::atomic<bool> m_isStopping = false;
    std::jthread m_thread{[this] { Run(); }};  // last, so that it starts after the rest and ends before it
};

}  // namespace game
