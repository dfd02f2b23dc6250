// TCP sockets that never block, never raise a signal, and are not inherited by programs that the process starts.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace chika::profiler::detail {

class Socket {
public:
    // These give null, and the reason in `error`.
    static std::unique_ptr<Socket> Listen(const std::string& host, uint16_t port, std::string& error);
    static std::unique_ptr<Socket> Connect(const std::string& host, uint16_t port, std::chrono::milliseconds patience,
                                           std::string& error);

    explicit Socket(intptr_t handle);
    ~Socket();
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;

    // Null if nobody is waiting.
    std::unique_ptr<Socket> Accept() const;
    uint16_t Port() const;
    // How many bytes moved, which may be none. Nothing once the connection is over.
    std::optional<size_t> Send(std::string_view bytes) const;
    std::optional<size_t> Receive(std::span<char> buffer) const;
    void WaitUntilReadable(std::chrono::milliseconds patience) const;

private:
    intptr_t m_handle;
};

// Differs in a child of fork.
int64_t ProcessId();

}  // namespace chika::profiler::detail
