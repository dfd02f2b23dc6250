#include "measure/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "measure/interrupt.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr int kTickMs = 100;

template <class Result>
Result Checked(Result result, const char* call) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), call);
    return result;
}

class Descriptor {
public:
    explicit Descriptor(int number) : m_number(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { Close(); }

    int Number() const { return m_number; }
    void Close() {
        if (m_number >= 0) close(std::exchange(m_number, -1));
    }

private:
    int m_number;
};

struct Pipe {
    Descriptor readEnd, writeEnd;
};

Pipe MakePipe() {
    int ends[2];
    Checked(pipe2(ends, O_CLOEXEC), "pipe2");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void WriteAll(const Descriptor& file, std::string_view text) {
    while (!text.empty()) text.remove_prefix(Checked(write(file.Number(), text.data(), text.size()), "write"));
}

// Killed when it goes out of scope, with whatever it has started, if it has not ended.
class ChildProcess {
public:
    ChildProcess(const std::vector<std::string>& arguments, const Descriptor& input, const Descriptor& output) {
        std::vector<char*> argv(arguments.size() + 1);
        for (size_t i = 0; i < arguments.size(); ++i) argv[i] = const_cast<char*>(arguments[i].c_str());
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input.Number(), STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output.Number(), STDOUT_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const int error = posix_spawnp(&m_id, argv[0], &actions, &attributes, argv.data(), environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        if (error != 0) throw InputError(fmt::format("cannot run '{}': {}", Printable(argv[0]), std::strerror(error)));
    }

    ChildProcess(const std::function<std::string()>& function, const Descriptor& output)
        : m_id(Checked(fork(), "fork")) {
        setpgid(m_id, 0);  // on both sides, so that the group exists whichever goes first
        if (m_id != 0) return;
        EndWithParent();
        [&]() noexcept { WriteAll(output, function()); }();
        _exit(0);
    }

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    ~ChildProcess() {
        if (m_status) return;
        kill(-m_id, SIGKILL);
        waitpid(m_id, nullptr, 0);
    }

    // Readable once it has ended. Before Linux 5.3 it is invalid, and never readable.
    Descriptor WatchEnd() const { return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, m_id, 0))); }

    std::optional<int> Status() {
        if (int status = 0; !m_status && Checked(waitpid(m_id, &status, WNOHANG), "waitpid") > 0) m_status = status;
        return m_status;
    }

private:
    pid_t m_id = 0;
    std::optional<int> m_status;
};

// Reads until the child has ended and its output is used up. False if it takes too long or says too much.
bool Collect(ChildProcess& child, Descriptor& pipe, double timeoutNs, std::string& output) {
    const Descriptor end = child.WatchEnd();
    // Counting the waits that ran out, rather than reading a clock, leaves out the time spent suspended.
    double waitedNs = 0;
    for (;;) {
        if (WasInterrupted()) throw Interrupted();
        if (waitedNs > timeoutNs || output.size() > kMaxFileBytes) return false;
        const bool ended = child.Status().has_value();
        const int waitMs = ended ? 0 : pipe.Number() >= 0 || end.Number() >= 0 ? kTickMs : 1;
        pollfd watched[] = {{pipe.Number(), POLLIN, 0}, {end.Number(), POLLIN, 0}};
        if (poll(watched, 2, waitMs) == 0) waitedNs += waitMs * 1e6;
        if (watched[0].revents == 0) {
            if (ended) return true;
            continue;
        }
        char block[1 << 16];
        const ssize_t size = Checked(read(pipe.Number(), block, sizeof block), "read");
        if (size == 0) pipe.Close();
        output.append(block, size);
    }
}

ProcessResult AwaitEnd(ChildProcess& child, Pipe& pipe, double timeoutNs) {
    pipe.writeEnd.Close();
    ProcessResult result;
    if (!Collect(child, pipe.readEnd, timeoutNs, result.output)) {
        result.ending = result.output.size() > kMaxFileBytes
                            ? "wrote without end, and was killed"
                            : fmt::format("hung, and was killed after {}", FormatDuration(timeoutNs));
    } else if (const int status = *child.Status(); WIFEXITED(status)) {
        result.exitStatus = WEXITSTATUS(status);
        result.ending = fmt::format("exited with status {}", *result.exitStatus);
    } else {
        // A signal to the whole session reaches the child too, and is no fault of its own.
        if (WasInterrupted()) throw Interrupted();
        result.ending = fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    return result;
}

}  // namespace

ProcessResult RunProcess(const std::vector<std::string>& arguments, std::string_view input, double timeoutNs) {
    if (WasInterrupted()) throw Interrupted();
    // A file rather than a pipe, so that a child that reads nothing cannot block us.
    const Descriptor inputFile(Checked(memfd_create("input", MFD_CLOEXEC), "memfd_create"));
    WriteAll(inputFile, input);
    Checked(lseek(inputFile.Number(), 0, SEEK_SET), "lseek");
    Pipe pipe = MakePipe();
    ChildProcess child(arguments, inputFile, pipe.writeEnd);
    return AwaitEnd(child, pipe, timeoutNs);
}

ProcessResult RunForked(const std::function<std::string()>& function, double timeoutNs) {
    if (WasInterrupted()) throw Interrupted();
    Pipe pipe = MakePipe();
    ChildProcess child(function, pipe.writeEnd);
    return AwaitEnd(child, pipe, timeoutNs);
}

std::string OwnProgram() {
    return std::filesystem::read_symlink("/proc/self/exe").string();
}

void EndWithParent() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

}  // namespace chika::bench
