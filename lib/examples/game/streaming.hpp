// Loads one texture after another while the game runs.
#pragma once

#include "work.hpp"

#include <chika/jobs.hpp>

#include <thread>

namespace game {

class Streaming {
public:
    Streaming(chika::jobs::JobSystem& jobs, chika::jobs::AttachedThread& renderThread)
        : m_jobs(jobs), m_renderThread(renderThread) {}

    [[nodiscard]] uint32_t Loaded() const { return m_loaded; }
    [[nodiscard]] bool IsLoading() const { return m_upload.IsValid() && !m_jobs.IsComplete(m_upload.Handle()); }

    // Call this once a frame. It never waits.
    void Update() {
        using namespace chika::jobs;
        if (IsLoading()) return;
        const auto block = [] { std::this_thread::sleep_for(std::chrono::milliseconds(15)); };
        const JobHandle read = m_jobs.Schedule("Read", block, JobTarget::Background);
        const JobHandle decode =
            m_jobs.ScheduleAfter({read}, "Decode", [] { Work(100'000); }, {.target = JobTarget::Background});
        const auto upload = [this] {
            Work(300);
            ++m_loaded;
        };
        m_upload = ScopedJob(m_jobs, m_jobs.ScheduleAfter({decode}, "Upload", upload, {.thread = &m_renderThread}));
        m_jobs.Detach(read);
        m_jobs.Detach(decode);
    }

    // The render thread uploads only when it draws, so there would be no end to a wait for the last texture.
    void Abandon() {
        m_jobs.Cancel(m_upload.Handle());
        static_cast<void>(m_upload.TryWait());
    }

private:
    chika::jobs::JobSystem& m_jobs;
    chika::jobs::AttachedThread& m_renderThread;
    std::atomic<uint32_t> m_loaded = 0;
    chika::jobs::ScopedJob m_upload;
};

}  // namespace game
