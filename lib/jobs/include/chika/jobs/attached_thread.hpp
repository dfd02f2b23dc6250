#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace chika::jobs {

class JobSystem;
namespace detail {
class Traits;
}

// How many threads may be attached to one job system at a time.
constexpr uint32_t kMaximumAttachedThreads = 16;

// Makes a thread of the program's own, such as a render or audio thread, a member of a job system. While this lives, a
// Wait on that thread runs the jobs that it needs and no others, so it never depends on a free worker. Jobs can also be
// sent to the thread, with JobOptions::thread.
//
//     void AudioThread(JobSystem& jobs) {
//         AttachedThread audio(jobs, "Audio");
//         while (WaitForDevice()) {
//             audio.Pump();
//             ScopedJob(jobs, jobs.Schedule("Mix", Mix)).Wait();
//         }
//     }
//
// Make and destroy it on that thread, outside any job. It may outlive Shutdown, but not the JobSystem. Like any object,
// it must outlive each call that is given a pointer to it.
class AttachedThread {
public:
    AttachedThread(JobSystem& jobs, std::string_view name);
    AttachedThread(const AttachedThread&) = delete;
    AttachedThread& operator=(const AttachedThread&) = delete;
    // Runs the jobs that were sent to the thread and are ready, and waits for those that have started. The others fail.
    ~AttachedThread();

    // False, with the reason on stderr, if the thread could not be attached. Jobs that are sent to it are then refused.
    [[nodiscard]] bool IsValid() const { return m_number != kInvalid; }

    // Runs the jobs that were sent to this thread before this call and are ready, and returns how many. On any other
    // thread it does nothing.
    size_t Pump();

private:
    friend class detail::Traits;

    static constexpr uint32_t kInvalid = 31;

    JobSystem& m_jobs;
    uint32_t m_number = kInvalid;  // from 1, among the system's attached threads
};

}  // namespace chika::jobs
