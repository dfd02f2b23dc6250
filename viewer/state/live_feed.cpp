#include "state/live_feed.hpp"

namespace chika::viewer {

LiveFeed::LiveFeed(std::string address) : m_thread([this, address = std::move(address)] { Read(address); }) {}

LiveFeed::~LiveFeed() {
    m_stopping = true;
    m_thread.join();
}

LiveFeed::Status LiveFeed::GetStatus() const {
    const std::lock_guard lock(m_statusMutex);
    return m_status;
}

profiler::detail::CaptureIndex LiveFeed::Copy() const {
    const std::lock_guard lock(m_clientMutex);
    return m_client ? m_client->Parser().Index() : profiler::detail::CaptureIndex{};
}

void LiveFeed::Read(const std::string& address) {
    auto client = std::make_unique<profiler::detail::LiveClient>(address);
    for (bool isOver = false; !isOver && !m_stopping;) {
        std::unique_lock lock(m_clientMutex);
        if (client) m_client = std::exchange(client, nullptr);
        const bool gotAny = !m_client->Receive({}).empty();
        ForgetOldEvents();
        isOver = m_client->IsOver();
        Status status{m_client->Parser().Index().DurationNs(), isOver, m_client->Error()};
        lock.unlock();
        {
            const std::lock_guard statusLock(m_statusMutex);
            m_status = std::move(status);
        }
        if (!gotAny) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

void LiveFeed::ForgetOldEvents() {
    constexpr int64_t kMostKeptNs = 12'000'000'000;
    constexpr uint64_t kMostEvents = 1'000'000;
    profiler::detail::CaptureIndex& capture = m_client->Parser().Index();
    const int64_t keptNs = capture.DurationNs() - m_keptFromNs;
    if (keptNs <= kMostKeptNs && capture.EventCount() <= kMostEvents) return;
    m_keptFromNs += std::max(keptNs / 6, keptNs - kMostKeptNs) + 1;
    capture.ForgetBefore(m_keptFromNs);
}

}  // namespace chika::viewer
