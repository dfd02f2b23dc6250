#include <chika/live/detail/client.hpp>

#include "socket.hpp"

#include <charconv>

namespace chika::profiler::detail {

LiveClient::LiveClient(std::string_view address) : m_address(address), m_buffer(size_t{1} << 18, '\0') {
    const size_t colon = address.rfind(':');
    std::string_view host = address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const std::string_view digits = colon == std::string_view::npos ? "" : address.substr(colon + 1);
    uint16_t port = 0;
    const char* stop = std::from_chars(digits.data(), digits.data() + digits.size(), port).ptr;
    if (host.empty() || port == 0 || stop != digits.data() + digits.size() ||
        host.find('/') != std::string_view::npos) {
        m_error = '"' + m_address + "\" is not HOST:PORT, as in localhost:7350";
        return;
    }
    m_socket = Socket::Connect(std::string(host), port, std::chrono::seconds(5), m_error);
    if (!m_socket)
        m_error = "cannot connect to " + m_address + ": " + m_error + "; does a program run a LiveServer there?";
}

LiveClient::~LiveClient() = default;

std::string_view LiveClient::Receive(std::chrono::milliseconds patience) {
    if (!m_socket) return {};
    m_socket->WaitUntilReadable(patience);
    const std::optional<size_t> size = m_socket->Receive(m_buffer);
    const std::string_view records = m_parser.Append({m_buffer.data(), size.value_or(0)});
    if (!m_parser.Error().empty()) {
        m_error = m_address + ": " + m_parser.Error();
    } else if (!size && !m_parser.HasBegun()) {
        m_error =
            m_address + " closed the connection before it sent a capture; a LiveServer takes four clients at most";
    }
    if (!size || !m_error.empty() || m_parser.HasEnded()) m_socket.reset();
    return records;
}

}  // namespace chika::profiler::detail
