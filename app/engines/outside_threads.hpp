#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "work/plan.hpp"

namespace chika::bench {

// Threads that belong to no scheduler and submit one step's bursts, as a network or an audio thread would. They sleep
// between bursts, so waking them is part of the time on every engine.
class OutsideThreads {
public:
    // Submits the jobs [begin, end).
    using Submit = std::function<void(uint32_t begin, uint32_t end)>;

    explicit OutsideThreads(uint32_t count);

    // Gives each thread an equal share of `jobs` and returns at once. A thread with no share is not called.
    void Post(uint32_t jobs, const Submit& submit);

private:
    struct Share {
        Submit submit;
        uint32_t begin, end;
    };

    struct Submitter {
        std::mutex mutex;
        std::condition_variable_any posted;  // with MinGW, only this kind is safe to notify without the mutex
        std::deque<Share> shares;
        bool stopping = false;  // a wait on a stop_token can hang with MinGW
        std::jthread thread;    // last, so that it ends before what it uses

        ~Submitter();
        void Serve();
    };

    std::vector<Submitter> m_submitters;
};

// Returns an entry for each step, which is null unless the step is a burst from outside threads.
std::vector<std::unique_ptr<OutsideThreads>> OutsideThreadsFor(const Plan& plan);

}  // namespace chika::bench
