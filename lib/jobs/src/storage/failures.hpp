#pragma once

#include "storage/slot.hpp"

#include <exception>
#include <memory>
#include <mutex>
#include <optional>

namespace chika::jobs::detail {

struct Failure {
    std::exception_ptr error;
    bool taken = false;  // by a parent or a dependent, so that detaching the job reports nothing
};

// Guards Slot::failure. Only jobs that fail or are cancelled come here, so one lock serves.
class Failures {
public:
    // For a job that cannot end meanwhile. The first error stays.
    void Offer(Slot& slot, const std::exception_ptr& error) {
        const std::lock_guard lock(m_mutex);
        OfferLocked(slot, error);
    }

    // For a dependent, which may be cancelled and released at any moment.
    void OfferIfCreated(Slot& slot, uint32_t generation, const std::exception_ptr& error) {
        const std::lock_guard lock(m_mutex);
        if (slot.start.Load().Is(generation, StartState::kCreated)) OfferLocked(slot, error);
    }

    // Null if the job has been released.
    std::exception_ptr Read(Slot& slot, uint32_t generation, bool take = false) {
        const std::lock_guard lock(m_mutex);
        if (!slot.end.Load().IsLive(generation)) return nullptr;
        slot.failure->taken |= take;
        return slot.failure->error;
    }

    // Calls `close`, which publishes the failure and says whether it is taken, before anyone can remove it.
    template <class Close>
    void Publish(Slot& slot, Close close) {
        const std::lock_guard lock(m_mutex);
        Failure* failure = slot.failure;
        failure->taken = close();
    }

    // The caller destroys it outside the lock, since an exception's destructor is the user's code.
    std::unique_ptr<Failure> Remove(Slot& slot) {
        const std::lock_guard lock(m_mutex);
        return std::unique_ptr<Failure>(std::exchange(slot.failure, nullptr));
    }

private:
    static void OfferLocked(Slot& slot, const std::exception_ptr& error) {
        if (slot.failure == nullptr) slot.failure = new Failure{error};
    }

    std::mutex m_mutex;
};

}  // namespace chika::jobs::detail
