// For systems with no call that sleeps on an address, as macOS before 14.4. Addresses share a few lists of sleepers.
#include "platform/futex.hpp"
#include "platform/threads.hpp"

#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <new>

namespace chika::jobs::platform {
namespace {

struct Sleeper {
    void* word;  // null once it is woken
    Sleeper* next = nullptr;
    std::condition_variable woken{};
};

struct alignas(128) SleeperList {
    std::mutex mutex;
    Sleeper* first = nullptr;

    // Where the link to `sleeper` is kept; for null, the end of the list.
    Sleeper*& LinkTo(const Sleeper* sleeper) {
        Sleeper** link = &first;
        while (*link != sleeper) link = &(*link)->next;
        return *link;
    }
};

constexpr int kListBits = 6;

// Never destroyed, since threads may sleep while the process exits.
constinit union SleeperLists {
    constexpr SleeperLists() : all() {}
    ~SleeperLists() {}
    std::array<SleeperList, 1 << kListBits> all;
} g_sleepers;

SleeperList& ListFor(void* word) {
    return g_sleepers.all[reinterpret_cast<uintptr_t>(word) * 0x9E3779B97F4A7C15U >> (64 - kListBits)];
}

// A child has none of the threads that slept or held a lock. This comes first, since other handlers unlock and wake.
[[gnu::constructor(101)]] void ForgetSleepersAtFork() {
    AtFork(nullptr, nullptr, [] { ::new (&g_sleepers) SleeperLists; });
}

}  // namespace

void SleepWhileEqual(void* word, uint32_t value, uint32_t limitMicroseconds) {
    SleeperList& list = ListFor(word);
    std::unique_lock lock(list.mutex);
    // Whoever changes the word takes the lock afterwards, so either this sees the change or they see the sleeper.
    if (__atomic_load_n(static_cast<uint32_t*>(word), __ATOMIC_RELAXED) != value) return;
    Sleeper self{word};
    list.LinkTo(nullptr) = &self;
    const auto isWoken = [&] { return self.word == nullptr; };
    if (limitMicroseconds == 0) {
        self.woken.wait(lock, isWoken);
    } else {
        self.woken.wait_for(lock, std::chrono::microseconds(limitMicroseconds), isWoken);
    }
    list.LinkTo(&self) = self.next;
}

void WakeAddress(void* word) {
    SleeperList& list = ListFor(word);
    const std::lock_guard lock(list.mutex);
    Sleeper* sleeper = list.first;
    while (sleeper != nullptr && sleeper->word != word) sleeper = sleeper->next;
    if (sleeper == nullptr) return;
    sleeper->word = nullptr;
    sleeper->woken.notify_one();
}

}  // namespace chika::jobs::platform
