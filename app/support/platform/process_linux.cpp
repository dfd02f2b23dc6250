#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/clocks.hpp"
#include "support/platform/interrupt.hpp"
#include "support/platform/process.hpp"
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

// A file in memory. Unlike a pipe, it blocks no writer and needs no reader.
int MakeMemoryFile() {
    return Checked(memfd_create("chikajobs", MFD_CLOEXEC), "memfd_create");
}

std::vector<char*> PointersTo(const std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](auto& word) { return const_cast<char*>(word.c_str()); });
    return pointers;
}

std::vector<std::string> EnvironmentFor(const ProcessOptions& options) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
    for (const auto& [name, value] : options.environment) {
        const std::string start = name + '=';
        std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(start); });
        entries.push_back(start + value);
    }
    return entries;
}

double CpuOfChildrenNs() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const auto nanoseconds = [](timeval time) { return 1e9 * time.tv_sec + 1e3 * time.tv_usec; };
    return nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
}

// When it goes out of scope, whatever is left of its group is asked to end, and then killed.
class ChildProcess {
public:
    ChildProcess(const std::vector<std::string>& arguments, const ProcessOptions& options, const Descriptor& input,
                 const Descriptor& output) {
        const std::vector<std::string> environment = EnvironmentFor(options);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input.Number(), STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output.Number(), STDOUT_FILENO);
        if (options.collectsErrors) posix_spawn_file_actions_adddup2(&actions, output.Number(), STDERR_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const int error = posix_spawnp(&m_id, arguments[0].c_str(), &actions, &attributes, PointersTo(arguments).data(),
                                       PointersTo(environment).data());
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        if (error == 0) return;
        throw InputError(fmt::format("cannot run '{}': {}", Printable(arguments[0]), std::strerror(error)));
    }

    ChildProcess(const std::function<std::string()>& function, const Descriptor& output)
        : m_id(Checked(fork(), "fork")) {
        setpgid(m_id, 0);  // on both sides, so that the group exists whichever goes first
        if (m_id != 0) return;
        StopHandlingInterrupts();
        EndWithParent();
        [&]() noexcept { WriteAll(output, function()); }();
        _exit(0);
    }

    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    ~ChildProcess() {
        if (m_released) return;
        kill(-m_id, SIGTERM);
        AwaitGroup(500e6);
        kill(-m_id, SIGKILL);
        while (waitpid(-m_id, nullptr, 0) > 0) continue;
    }

    // Readable once it has ended. Before Linux 5.3 it is invalid, and never readable.
    Descriptor WatchEnd() const { return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, m_id, 0))); }

    std::optional<int> Status() {
        if (int status = 0; !m_status && Checked(waitpid(m_id, &status, WNOHANG), "waitpid") > 0) m_status = status;
        return m_status;
    }

    // False if some of its group still run after that long.
    bool AwaitGroup(double patienceNs) const {
        for (const double end = NowNs() + patienceNs;;) {
            const pid_t ended = waitpid(-m_id, nullptr, WNOHANG);
            if (ended < 0) return true;
            if (ended > 0) continue;
            if (NowNs() >= end) return false;
            SleepFor(200e3);
        }
    }

    void Release() { m_released = true; }
    double AgeNs() const { return NowNs() - m_startNs; }
    double CpuNs() const { return CpuOfChildrenNs() - m_cpuBeforeNs; }

private:
    double m_cpuBeforeNs = CpuOfChildrenNs();
    double m_startNs = NowNs();
    pid_t m_id = 0;
    std::optional<int> m_status;
    bool m_released = false;
};

void ThrowIfInterrupted(const ProcessOptions& options) {
    if (options.MustStop()) throw Interrupted();
}

// Reads until the child has ended and its output is used up. False if it takes too long or says too much.
bool Collect(ChildProcess& child, Descriptor& pipe, const ProcessOptions& options, std::string& output) {
    const Descriptor end = child.WatchEnd();
    // Counting the waits that ran out, rather than reading a clock, leaves out the time spent suspended.
    double waitedNs = 0;
    for (;;) {
        ThrowIfInterrupted(options);
        if (waitedNs > options.timeoutNs || output.size() > kMaxFileBytes) return false;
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

ProcessResult AwaitEnd(ChildProcess& child, Descriptor& pipe, const ProcessOptions& options) {
    ProcessResult result;
    if (!Collect(child, pipe, options, result.output)) {
        result.ending = EndingOfKilled(result.output.size(), options);
    } else if (const int status = *child.Status(); WIFEXITED(status)) {
        result.exitStatus = WEXITSTATUS(status);
        result.ending = fmt::format("exited with status {}", *result.exitStatus);
        result.leftRunning = !options.mayLeaveRunning && !child.AwaitGroup(PatienceForLeftoversNs(child.AgeNs()));
        if (!result.leftRunning) child.Release();
    } else {
        // A signal to the whole session reaches the child too, and is no fault of its own.
        ThrowIfInterrupted(options);
        result.ending = fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    result.wallNs = child.AgeNs();
    result.cpuNs = child.CpuNs();
    return result;
}

// Its output goes to a file, since what it leaves running would die of a pipe that we have closed.
ProcessResult RunAndLeave(const std::vector<std::string>& arguments, const ProcessOptions& options,
                          const Descriptor& input) {
    const Descriptor output(MakeMemoryFile());
    ChildProcess child(arguments, options, input, output);
    Descriptor noPipe(-1);
    ProcessResult result = AwaitEnd(child, noPipe, options);
    result.output = ReadFile(fmt::format("/proc/self/fd/{}", output.Number()));
    return result;
}

// Ends with zeros. A signal handler can allocate nothing.
using ChildIds = std::array<pid_t, 256>;

char childrenPath[64];
// As `tee` is in `program > >(tee log)`.
ChildIds inheritedChildren;

ChildIds ListChildren() {
    char text[2 * ChildIds().size() - 2];  // an id takes two bytes or more
    const Descriptor file(open(childrenPath, O_RDONLY | O_CLOEXEC));
    const ssize_t size = read(file.Number(), text, sizeof text);
    ChildIds ids{};
    pid_t id = 0;
    for (ssize_t i = 0, count = 0; i < size; ++i) {
        if (text[i] == ' ') {
            ids[count++] = std::exchange(id, 0);
        } else {
            id = 10 * id + (text[i] - '0');
        }
    }
    return ids;
}

}  // namespace

ProcessResult RunProcess(const std::vector<std::string>& arguments, const ProcessOptions& options,
                         std::string_view inputText) {
    ThrowIfInterrupted(options);
    const Descriptor input(MakeMemoryFile());
    WriteAll(input, inputText);
    Checked(lseek(input.Number(), 0, SEEK_SET), "lseek");
    if (options.mayLeaveRunning) return RunAndLeave(arguments, options, input);
    Pipe pipe = MakePipe();
    ChildProcess child(arguments, options, input, pipe.writeEnd);
    pipe.writeEnd.Close();
    return AwaitEnd(child, pipe.readEnd, options);
}

ProcessResult RunForked(const std::function<std::string()>& function, double timeoutNs) {
    const ProcessOptions options{timeoutNs};
    ThrowIfInterrupted(options);
    Pipe pipe = MakePipe();
    ChildProcess child(function, pipe.writeEnd);
    pipe.writeEnd.Close();
    return AwaitEnd(child, pipe.readEnd, options);
}

std::vector<std::string> ShellArguments(const std::string& command) {
    return {"/bin/sh", "-c", command};
}

// Processes whose parent has ended become our children.
void PrepareForChildProcesses() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fmt::format_to(childrenPath, "/proc/self/task/{}/children", getpid());
    inheritedChildren = ListChildren();
}

// The children of a killed process become ours, so it goes round until none is left.
void StopChildProcesses() {
    for (bool found = true; std::exchange(found, false);) {
        for (const pid_t id : ListChildren()) {
            if (id == 0 || std::ranges::count(inheritedChildren, id) > 0 || kill(id, SIGKILL) != 0) continue;
            waitpid(id, nullptr, 0);
            found = true;
        }
    }
}

std::string OwnProgram() {
    return std::filesystem::read_symlink("/proc/self/exe").string();
}

void EndWithParent() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

}  // namespace chika::bench
