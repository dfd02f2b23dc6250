#pragma once

#include <chika/profiler/detail/capture_cursor.hpp>
#include <chika/profiler/detail/compact_encoder.hpp>

#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>

namespace chika::profiler::detail {

// Appends the running capture to a file, from a thread of its own.
class CaptureFile {
public:
    // Creates the file. Check Error() afterwards: if it is not empty, the object cannot be used.
    explicit CaptureFile(const std::filesystem::path& path);
    CaptureFile(const CaptureFile&) = delete;
    CaptureFile& operator=(const CaptureFile&) = delete;
    ~CaptureFile();

    void Follow(CaptureCursor cursor);
    // Call this once the capture has stopped. It writes the rest.
    void Complete();
    // Returns the first error. Do not call this while the writer thread is running.
    const std::string& Error() const { return m_error; }

private:
    void Run();
    // Returns true if the capture has stopped.
    bool AwaitTurn();
    void Write(std::string_view bytes);

    const std::filesystem::path m_path;
    std::ofstream m_file;
    std::string m_error;
    CaptureCursor m_cursor;
    CompactEncoder m_encoder{[this](std::string_view bytes) { Write(bytes); }};
    std::mutex m_mutex;
    std::condition_variable m_wake;
    bool m_isCompleting = false;
    std::thread m_thread;
};

}  // namespace chika::profiler::detail
