#include "capture_file.hpp"

#include <chika/profiler/detail/failure.hpp>
#include <chika/profiler/detail/signal_block.hpp>

#include "platform/process.hpp"
#include "recording_state.hpp"
#include "writer/output_file.hpp"

#include <cerrno>

namespace chika::profiler::detail {
namespace {

// A crash loses at most these two together.
constexpr std::chrono::milliseconds kWriteEvery(50);
constexpr std::chrono::milliseconds kLongestWaitForPause(50);

}  // namespace

CaptureFile::CaptureFile(const std::filesystem::path& path) : m_path(path) {
    errno = 0;
    m_file.open(path, std::ios::binary);
    if (!m_file) m_error = CannotWrite(m_path, ReasonForStreamFailure());
    m_encoder.Encode({});
}

CaptureFile::~CaptureFile() {
    Complete();
}

void CaptureFile::Follow(CaptureCursor cursor) {
    m_cursor = std::move(cursor);
    const SignalBlock noSignals;
    m_thread = std::thread([this] { Run(); });
}

void CaptureFile::Complete() {
    if (!m_thread.joinable()) return;
    {
        const std::lock_guard lock(m_mutex);
        m_isCompleting = true;
        m_wake.notify_one();  // with the mutex, or MinGW's can deadlock
    }
    m_thread.join();
    m_file.close();
}

// Encoding takes a core for a millisecond or so. If the program marks the pauses between its frames, it is done in one.
bool CaptureFile::AwaitTurn() {
    constexpr std::chrono::milliseconds kLookEvery(1);
    const auto isCompleting = [this] { return m_isCompleting; };
    const auto frameEnds = [] { return g_frameEnds.load(std::memory_order_relaxed); };
    std::unique_lock lock(m_mutex);
    const uint32_t endsBefore = frameEnds();
    m_wake.wait_for(lock, kWriteEvery, isCompleting);
    const uint32_t ends = frameEnds();
    for (auto left = kLongestWaitForPause; ends != endsBefore && frameEnds() == ends && left.count() > 0;
         left -= kLookEvery) {
        if (m_wake.wait_for(lock, kLookEvery, isCompleting)) break;
    }
    return m_isCompleting;
}

void CaptureFile::Run() {
    BecomeBatchThread();
    for (bool isLast = false; !isLast && m_error.empty();) {
        isLast = AwaitTurn();
        const bool fits = FitsInMemory([&] {
            if (const std::optional<CaptureSnapshot> recorded = ReadOn(m_cursor)) m_encoder.EncodeAll(*recorded);
            if (isLast) m_encoder.End();
        });
        if (!fits) m_error = CannotWrite(m_path, kOutOfMemory);
    }
    // The program may never ask, so it is told at once that the rest of its capture is missing.
    if (!m_error.empty()) std::fprintf(stderr, "chika::profiler: %s\n", m_error.c_str());
}

void CaptureFile::Write(std::string_view bytes) {
    errno = 0;
    if (m_error.empty() && !m_file.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush())
        m_error = CannotWrite(m_path, ReasonForStreamFailure());
}

}  // namespace chika::profiler::detail
