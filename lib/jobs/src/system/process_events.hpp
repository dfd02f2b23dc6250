// What fork and exit mean to the job systems that are running.
#pragma once

namespace chika::jobs::detail {

// Something that must be told when it finds itself in a forked child, which has none of the parent's other threads.
class ForkListener {
public:
    virtual void OnForkedChild() = 0;

    // Between these two it is told. Listen also makes sure that IsExiting works from now on.
    void Listen();
    void StopListening();

protected:
    ~ForkListener() = default;

private:
    friend struct DebuggerLayout;

    static void TellAllInChild();

    ForkListener* m_nextListener = nullptr;
};

// The first listener. Each running system is one, so this is also where the debugger finds the systems.
extern ForkListener* chika_listeners;

constexpr const char* kForkedMessage =
    "this process was forked, so it has none of the job system's threads: call Initialize again";

// Whether the caller is being run by exit, or by the end of its thread.
bool IsExiting();

}  // namespace chika::jobs::detail
