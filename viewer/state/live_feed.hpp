#pragma once

#include <chika/live/detail/client.hpp>

#include <atomic>
#include <mutex>
#include <thread>

namespace chika::viewer {

// Keeps the last seconds of a running program. It reads on a thread of its own, so a busy window loses no events.
class LiveFeed {
public:
    struct Status {
        int64_t durationNs = 0;
        bool isOver = false;
        std::string error{};
    };

    explicit LiveFeed(std::string address);
    ~LiveFeed();

    Status GetStatus() const;
    profiler::detail::CaptureIndex Copy() const;

private:
    void Read(const std::string& address);
    void ForgetOldEvents();

    mutable std::mutex m_statusMutex;
    Status m_status;
    mutable std::mutex m_clientMutex;  // held for as long as a copy takes, so never by the main thread
    std::unique_ptr<profiler::detail::LiveClient> m_client;
    int64_t m_keptFromNs = 0;
    std::atomic<bool> m_stopping = false;
    std::thread m_thread;
};

}  // namespace chika::viewer
