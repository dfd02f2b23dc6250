// The other end of a LiveServer. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/detail/capture_index.hpp>

#include <chrono>
#include <memory>

namespace chika::profiler::detail {

class Socket;

class LiveClient {
public:
    // "HOST:PORT" or "[IPV6]:PORT". Gives up after five seconds, and sets Error().
    explicit LiveClient(std::string_view address);
    ~LiveClient();

    // Waits at most that long. Returns the whole records that arrived, which are valid until the next call.
    std::string_view Receive(std::chrono::milliseconds patience);
    // Nothing more will come: the capture has ended, the connection has closed, or there is an error.
    bool IsOver() const { return !m_socket; }
    const std::string& Error() const { return m_error; }
    CaptureParser& Parser() { return m_parser; }

private:
    std::string m_address;
    std::unique_ptr<Socket> m_socket;
    std::string m_error;
    std::string m_buffer;
    CaptureParser m_parser;
};

}  // namespace chika::profiler::detail
