#pragma once

#include <cstdint>

namespace chika::jobs::detail {

struct Context;
class FirstFailure;
class HostThread;

// The id, unlike the pointer, is safe to look at after a Shutdown.
struct Binding {
    uint64_t runtimeId = 0;
    Context* context = nullptr;
};

// All that the library keeps for a thread, as plain values.
struct ThreadLocals {
    Binding binding;  // the context that it used last
    Binding worker;   // its own as a worker, since a call into another system changes the first
    uint64_t token = 0;
    HostThread* host = nullptr;  // valid only while it bears the token
    uint32_t lastLease = 0;
    bool isEnding = false;                        // its thread_local objects are being destroyed, as at exit
    FirstFailure* failureWithoutFrame = nullptr;  // for work that runs in place on a thread with no context
};
extern constinit thread_local ThreadLocals t_thread;

// Not 0, and unlike a thread's id never used again.
uint64_t ThisThreadsToken();

}  // namespace chika::jobs::detail
