#include <chika/live.hpp>
#include <chika/profiler/detail/capture_cursor.hpp>
#include <chika/profiler/detail/compact_encoder.hpp>
#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/detail/signal_block.hpp>

#include "socket.hpp"

#include <condition_variable>
#include <list>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace chika::profiler {
namespace detail {

using namespace std::chrono_literals;

constexpr auto kSendEvery = 40ms;
constexpr auto kLongestLastSend = 200ms;
constexpr size_t kMostClients = 4;

// One client. It holds at most one piece of the capture: until that has gone, the ring overwrites what it must.
class ClientStream {
public:
    explicit ClientStream(std::unique_ptr<Socket> socket) : m_socket(std::move(socket)) {}

    // False once all has been sent, or the client has gone.
    bool Serve(bool isLast) {
        char ignored[4096];
        if (!m_socket->Receive(ignored) || !Flush()) return false;
        if (m_sent == m_pending.size() && !m_ended) EncodeNextPiece(isLast);
        return Flush() && !(m_ended && m_sent == m_pending.size());
    }

private:
    void EncodeNextPiece(bool isLast) {
        m_pending.clear();
        m_sent = 0;
        m_ended = isLast;
        if (!m_cursor) m_cursor = FollowCapture();
        if (!m_cursor) return;
        const std::optional<CaptureSnapshot> piece = ReadOn(*m_cursor);
        if (piece) m_encoder.EncodeAll(*piece);
        m_begun |= piece.has_value();
        m_ended |= !piece || m_cursor->ended;
        if (m_ended && m_begun) m_encoder.End();
    }

    bool Flush() {
        const std::optional<size_t> count = m_socket->Send(std::string_view(m_pending).substr(m_sent));
        m_sent += count.value_or(0);
        return count.has_value();
    }

    std::unique_ptr<Socket> m_socket;
    std::optional<CaptureCursor> m_cursor;  // none until a capture runs
    CompactEncoder m_encoder{[this](std::string_view bytes) { m_pending += bytes; }};
    std::string m_pending;
    size_t m_sent = 0;
    bool m_begun = false;
    bool m_ended = false;
};

}  // namespace detail

class LiveServer::Service {
public:
    explicit Service(std::unique_ptr<detail::Socket> listener) : m_listener(std::move(listener)) {
        const detail::SignalBlock noSignals;
        m_thread = std::thread([this] { Run(); });
    }

    ~Service() {
        std::unique_lock lock(m_mutex);
        m_stopping = true;
        m_wake.notify_one();  // with the mutex, or MinGW's can deadlock
        lock.unlock();
        m_thread.join();
        StopOwnCapture();
    }

    uint16_t Port() const { return m_listener->Port(); }
    bool IsInForkedChild() const { return detail::ProcessId() != m_process; }

private:
    void Run() {
        while (!SleepOrStop()) ServeAll(false);
        const auto deadline = std::chrono::steady_clock::now() + detail::kLongestLastSend;
        for (ServeAll(true); !m_streams.empty() && std::chrono::steady_clock::now() < deadline; ServeAll(true)) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
        m_streams.clear();
    }

    bool SleepOrStop() {
        std::unique_lock lock(m_mutex);
        return m_wake.wait_for(lock, detail::kSendEvery, [&] { return m_stopping; });
    }

    void ServeAll(bool isLast) {
        const bool served = detail::FitsInMemory([&] {
            m_streams.remove_if([&](detail::ClientStream& stream) { return !stream.Serve(isLast); });
            for (size_t turn = 0; turn < 2 * detail::kMostClients; ++turn) {
                std::unique_ptr<detail::Socket> client = m_listener->Accept();
                if (!client) break;
                if (m_streams.size() == detail::kMostClients) continue;
                if (const uint64_t number = detail::StartRingUnlessCapturing()) m_ownCapture = number;
                if (!m_streams.emplace_back(std::move(client)).Serve(isLast)) m_streams.pop_back();
            }
        });
        if (!served) m_streams.clear();
        if (m_streams.empty()) StopOwnCapture();
    }

    void StopOwnCapture() {
        if (m_ownCapture != 0) detail::StopCaptureNumber(std::exchange(m_ownCapture, 0));
    }

    const std::unique_ptr<detail::Socket> m_listener;
    uint64_t m_ownCapture = 0;  // the number of the one that it started for its clients, if it did
    const int64_t m_process = detail::ProcessId();
    std::list<detail::ClientStream> m_streams;  // the thread's
    std::mutex m_mutex;
    std::condition_variable m_wake;
    bool m_stopping = false;
    std::thread m_thread;
};

LiveServer::LiveServer(const LiveOptions& options) {
    if (const ProfilerResult result = Start(options); !result) detail::ThrowOrAbort(std::runtime_error(result.error));
}

LiveServer::LiveServer(const LiveOptions& options, ProfilerResult& result) {
    result = Start(options);
}

LiveServer::~LiveServer() {
    // The thread and the clients are the parent's.
    if (m_service && m_service->IsInForkedChild()) [[maybe_unused]]
        const Service* abandoned = m_service.release();
}

uint16_t LiveServer::Port() const noexcept {
    return m_service ? m_service->Port() : 0;
}

ProfilerResult LiveServer::Start(const LiveOptions& options) {
    if (!detail::kCanRecord) return {};
    return detail::ResultOf([&]() -> ProfilerResult {
        std::string error;
        std::unique_ptr<detail::Socket> listener = detail::Socket::Listen(options.address, options.port, error);
        if (!listener)
            return {"cannot listen on " + options.address + ':' + std::to_string(options.port) + ": " + error};
        m_service = std::make_unique<Service>(std::move(listener));
        return {};
    });
}

}  // namespace chika::profiler
