#include "socket.hpp"

#include <algorithm>
#include <system_error>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#endif

namespace chika::profiler::detail {
namespace {

#ifdef _WIN32
using Handle = SOCKET;
using ByteCount = int;
constexpr int kSendFlags = 0;
constexpr int kAddressOption = SO_EXCLUSIVEADDRUSE;
constexpr int kTimedOut = WSAETIMEDOUT;

int LastError() {
    return WSAGetLastError();
}
bool MayWorkLater() {
    return LastError() == WSAEWOULDBLOCK;
}
void Close(Handle handle) {
    closesocket(handle);
}
int Poll(pollfd& entry, int milliseconds) {
    return WSAPoll(&entry, 1, milliseconds);
}
std::string LookUpMessage(int code) {
    return std::system_category().message(code);
}

void StartNetworking() {
    WSADATA unused;
    WSAStartup(MAKEWORD(2, 2), &unused);
}

void SetFlags(Handle handle) {
    u_long on = 1;
    ioctlsocket(handle, FIONBIO, &on);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a socket is a handle there
    SetHandleInformation(reinterpret_cast<HANDLE>(handle), HANDLE_FLAG_INHERIT, 0);
}
#else
using Handle = int;
using ByteCount = size_t;
constexpr int kSendFlags = MSG_NOSIGNAL;
constexpr int kAddressOption = SO_REUSEADDR;  // so that a game can be started again at once
constexpr int kTimedOut = ETIMEDOUT;

int LastError() {
    return errno;
}
bool MayWorkLater() {
    return errno == EAGAIN || errno == EINTR || errno == EINPROGRESS;
}
int Poll(pollfd& entry, int milliseconds) {
    return poll(&entry, 1, milliseconds);
}
std::string LookUpMessage(int code) {
    return gai_strerror(code);
}
void StartNetworking() {}

// A child of fork may hold it too, so closing alone would tell the other end nothing.
void Close(Handle handle) {
    shutdown(handle, SHUT_RDWR);
    close(handle);
}

void SetFlags(Handle handle) {
    fcntl(handle, F_SETFL, O_NONBLOCK);
    fcntl(handle, F_SETFD, FD_CLOEXEC);
}
#endif

void SwitchOn(Handle handle, int level, int option) {
    const int on = 1;
    setsockopt(handle, level, option, reinterpret_cast<const char*>(&on), sizeof on);
}

bool WaitFor(Handle handle, short events, std::chrono::milliseconds patience) {
    pollfd entry{handle, events, 0};
    return Poll(entry, static_cast<int>(patience.count())) > 0;
}

// The first of the host's addresses for which `setUp(handle, address)` returns 0 and not an error's code.
template <class SetUp>
std::unique_ptr<Socket> OpenFirst(const std::string& host, uint16_t port, std::string& error, SetUp setUp) {
    StartNetworking();
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int code = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found); code != 0) {
        error = LookUpMessage(code);
        return nullptr;
    }
    std::unique_ptr<Socket> opened;
    for (const addrinfo* each = found; each != nullptr && !opened; each = each->ai_next) {
        const Handle handle = socket(each->ai_family, each->ai_socktype, each->ai_protocol);
        if (static_cast<intptr_t>(handle) != -1) opened = std::make_unique<Socket>(static_cast<intptr_t>(handle));
        const int code = opened ? setUp(handle, *each) : LastError();
        error = code == 0 ? "" : std::system_category().message(code);
        if (code != 0) opened.reset();
    }
    freeaddrinfo(found);
    return opened;
}

std::optional<size_t> Moved(int64_t count) {
    if (count > 0) return static_cast<size_t>(count);
    return count < 0 && MayWorkLater() ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace

std::unique_ptr<Socket> Socket::Listen(const std::string& host, uint16_t port, std::string& error) {
    return OpenFirst(host, port, error, [](Handle handle, const addrinfo& address) {
        SwitchOn(handle, SOL_SOCKET, kAddressOption);
        const bool listens =
            bind(handle, address.ai_addr, static_cast<socklen_t>(address.ai_addrlen)) == 0 && listen(handle, 8) == 0;
        return listens ? 0 : LastError();
    });
}

std::unique_ptr<Socket> Socket::Connect(const std::string& host, uint16_t port, std::chrono::milliseconds patience,
                                        std::string& error) {
    return OpenFirst(host, port, error, [&](Handle handle, const addrinfo& address) {
        if (connect(handle, address.ai_addr, static_cast<socklen_t>(address.ai_addrlen)) == 0) return 0;
        if (!MayWorkLater()) return LastError();
        if (!WaitFor(handle, POLLOUT, patience)) return kTimedOut;
        int code = 0;
        socklen_t size = sizeof code;
        getsockopt(handle, SOL_SOCKET, SO_ERROR, reinterpret_cast<char*>(&code), &size);
        return code;
    });
}

Socket::Socket(intptr_t handle) : m_handle(handle) {
    SetFlags(static_cast<Handle>(handle));
    SwitchOn(static_cast<Handle>(handle), IPPROTO_TCP, TCP_NODELAY);
}

Socket::~Socket() {
    Close(static_cast<Handle>(m_handle));
}

std::unique_ptr<Socket> Socket::Accept() const {
    const auto handle = static_cast<intptr_t>(accept(static_cast<Handle>(m_handle), nullptr, nullptr));
    return handle == -1 ? nullptr : std::make_unique<Socket>(handle);
}

uint16_t Socket::Port() const {
    // The port lies in the same place in both kinds of address.
    sockaddr_in6 address{};
    socklen_t size = sizeof address;
    getsockname(static_cast<Handle>(m_handle), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
}

std::optional<size_t> Socket::Send(std::string_view bytes) const {
    const auto size = static_cast<ByteCount>(std::min<size_t>(bytes.size(), INT32_MAX));
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given
    return bytes.empty() ? 0 : Moved(send(static_cast<Handle>(m_handle), bytes.data(), size, kSendFlags));
}

std::optional<size_t> Socket::Receive(std::span<char> buffer) const {
    return Moved(recv(static_cast<Handle>(m_handle), buffer.data(), static_cast<ByteCount>(buffer.size()), 0));
}

void Socket::WaitUntilReadable(std::chrono::milliseconds patience) const {
    WaitFor(static_cast<Handle>(m_handle), POLLIN, patience);
}

int64_t ProcessId() {
#ifdef _WIN32
    return GetCurrentProcessId();
#else
    return getpid();
#endif
}

}  // namespace chika::profiler::detail
