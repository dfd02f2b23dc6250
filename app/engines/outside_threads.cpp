#include "engines/outside_threads.hpp"

namespace chika::bench {

OutsideThreads::OutsideThreads(uint32_t count) : m_submitters(count) {
    for (Submitter& submitter : m_submitters) submitter.thread = std::jthread([&submitter] { submitter.Serve(); });
}

void OutsideThreads::Post(uint32_t jobs, const Submit& submit) {
    const auto boundary = [&](size_t index) { return static_cast<uint32_t>(jobs * index / m_submitters.size()); };
    for (size_t i = 0; i < m_submitters.size(); ++i) {
        if (boundary(i) == boundary(i + 1)) continue;
        Submitter& submitter = m_submitters[i];
        {
            const std::lock_guard lock(submitter.mutex);
            submitter.shares.push_back({submit, boundary(i), boundary(i + 1)});
        }
        submitter.posted.notify_one();
    }
}

OutsideThreads::Submitter::~Submitter() {
    const std::lock_guard lock(mutex);
    stopping = true;
    posted.notify_one();
}

void OutsideThreads::Submitter::Serve() {
    std::unique_lock lock(mutex);
    while (true) {
        posted.wait(lock, [this] { return stopping || !shares.empty(); });
        if (shares.empty()) return;
        const Share share = std::move(shares.front());
        shares.pop_front();
        lock.unlock();
        share.submit(share.begin, share.end);
        lock.lock();
    }
}

std::vector<std::unique_ptr<OutsideThreads>> OutsideThreadsFor(const Plan& plan) {
    std::vector<std::unique_ptr<OutsideThreads>> threads;
    for (const PlanStep& step : plan.steps) {
        const bool outside = step.settings.from == BurstSource::Outside;
        threads.push_back(outside ? std::make_unique<OutsideThreads>(step.settings.submitters) : nullptr);
    }
    return threads;
}

}  // namespace chika::bench
