#pragma once

#include <chika/trace/recording.hpp>

#include <atomic>
#include <functional>
#include <optional>

#include "support/platform/temporary.hpp"

namespace chika::viewer {

// Runs chikajobs-bench as a child process, one run at a time, and reads the trace that it writes.
class BenchRunner {
public:
    // Runs the program with those arguments, and waits for it. Throws, with the program's own message if it has one.
    using Ticket = std::function<trace::Recording(std::vector<std::string> arguments, trace::WindowSizes sizes)>;

    // The main thread calls this and hands the ticket to a worker. It cancels all earlier tickets.
    Ticket NewTicket();
    // Returns at once. The worker then stops the program, and the ticket throws.
    void Cancel() { ++m_wanted; }

private:
    trace::Recording RunAndRead(std::vector<std::string> arguments, trace::WindowSizes sizes, uint64_t number) const;

    std::optional<bench::TemporaryFile> m_trace;
    // Tickets are numbered from 1.
    std::atomic<uint64_t> m_wanted = 0;
};

}  // namespace chika::viewer
