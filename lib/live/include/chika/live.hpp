// Streams the running capture to `chikajobs-bench capture` and `chikajobs-viewer --connect`.
//
//     chika::profiler::LiveServer server({.port = 7350});
#pragma once

#include <chika/profiler.hpp>

#include <memory>
#include <string>

namespace chika::profiler {

struct LiveOptions {
    uint16_t port = 7350;  // 0 picks a free one
    // Whoever can reach it sees the names and notes in the trace. "0.0.0.0" is every network of this machine.
    std::string address = "127.0.0.1";
};

// Has a thread of its own, so a slow or dead client never stalls the program: events are dropped and counted. It only
// sends, and ignores all that a client writes.
class LiveServer {
public:
    // If no capture is running when a client connects, the server runs a ring capture until its last client has gone.
    // So with no client it costs the program nothing. Throws std::runtime_error if it cannot listen.
    explicit LiveServer(const LiveOptions& options = {});
    // The same with a result in place of a throw. After a failure it does nothing, and its port is 0.
    LiveServer(const LiveOptions& options, ProfilerResult& result);
    // Gives clients up to a fifth of a second to take the last events.
    ~LiveServer();
    LiveServer(const LiveServer&) = delete;
    LiveServer& operator=(const LiveServer&) = delete;

    [[nodiscard]] uint16_t Port() const noexcept;

private:
    class Service;

    ProfilerResult Start(const LiveOptions& options);

    std::unique_ptr<Service> m_service;
};

}  // namespace chika::profiler
