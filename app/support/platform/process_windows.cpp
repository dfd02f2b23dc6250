// Each child is in a job object, which holds all that it starts, and kills those when the last handle to it is closed.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/clocks.hpp"
#include "support/platform/interrupt.hpp"
#include "support/platform/process.hpp"
#include "support/platform/windows.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// One that children inherit, and that is gone once nobody has it open. Unlike a pipe, it blocks no writer.
OwnedHandle MakeStreamFile(std::string_view text) {
    wchar_t path[MAX_PATH];
    if (GetTempFileNameW(std::filesystem::temp_directory_path().c_str(), L"cj", 0, path) == 0)
        ThrowLastError("GetTempFileName");
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    HANDLE handle = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, &inherited, CREATE_ALWAYS,
                                FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    if (handle == INVALID_HANDLE_VALUE) ThrowLastError("CreateFile");
    OwnedHandle file(handle);
    DWORD written = 0;
    if (!::WriteFile(handle, text.data(), static_cast<DWORD>(text.size()), &written, nullptr))
        ThrowLastError("WriteFile");
    SetFilePointer(handle, 0, nullptr, FILE_BEGIN);
    return file;
}

size_t BytesIn(HANDLE file) {
    LARGE_INTEGER size{};
    GetFileSizeEx(file, &size);
    return static_cast<size_t>(size.QuadPart);
}

std::string TextOf(HANDLE file) {
    std::string text(std::min(BytesIn(file), kMaxFileBytes), 0);
    DWORD size = 0;
    SetFilePointer(file, 0, nullptr, FILE_BEGIN);
    ::ReadFile(file, text.data(), static_cast<DWORD>(text.size()), &size, nullptr);
    text.resize(size);
    return text;
}

// As the C runtime reads it: backslashes are doubled only before a quotation mark.
std::string QuotedArgument(std::string_view argument) {
    std::string quoted = "\"";
    size_t backslashes = 0;
    for (const char letter : argument) {
        if (letter == '"') quoted.append(backslashes + 1, '\\');
        backslashes = letter == '\\' ? backslashes + 1 : 0;
        quoted += letter;
    }
    return quoted.append(backslashes, '\\') + '"';
}

// With /s, cmd takes what is between the outermost quotation marks as it stands.
constexpr std::string_view kShellOptions = "/d /s /c";

std::string CommandLine(const std::vector<std::string>& arguments) {
    std::string line = QuotedArgument(arguments[0]);
    if (arguments.size() == 3 && arguments[1] == kShellOptions) {
        return fmt::format("{} {} \"{}\"", line, kShellOptions, arguments[2]);
    }
    for (size_t i = 1; i < arguments.size(); ++i) line += ' ' + QuotedArgument(arguments[i]);
    return line;
}

std::wstring Widened(const std::string& text) {
    return PathOf(text).native();
}

std::wstring EnvironmentFor(const ProcessOptions& options) {
    std::vector<std::wstring> entries;
    wchar_t* own = GetEnvironmentStringsW();
    for (const wchar_t* entry = own; *entry != 0; entry += entries.back().size() + 1) entries.emplace_back(entry);
    FreeEnvironmentStringsW(own);
    for (const auto& [name, value] : options.environment) {
        const std::wstring start = Widened(name + '=');
        std::erase_if(entries, [&](auto& entry) { return _wcsnicmp(entry.c_str(), start.c_str(), start.size()) == 0; });
        entries.push_back(start + Widened(value));
    }
    std::wstring block;
    for (const std::wstring& entry : entries) block += entry + L'\0';
    return block;
}

class ProcessTree {
public:
    ProcessTree() : m_job(CreateJobObjectW(nullptr, nullptr)) {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        if (!SetInformationJobObject(m_job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits)) {
            ThrowLastError("CreateJobObject");
        }
    }

    // In a group of its own, so that Ctrl+C reaches only us.
    OwnedHandle Start(const std::vector<std::string>& arguments, const ProcessOptions& options, HANDLE input,
                      HANDLE output) const {
        STARTUPINFOW startup{};
        startup.cb = sizeof startup;
        startup.dwFlags = STARTF_USESTDHANDLES;
        startup.hStdInput = input;
        startup.hStdOutput = output;
        startup.hStdError = options.collectsErrors ? output : GetStdHandle(STD_ERROR_HANDLE);
        PROCESS_INFORMATION started{};
        if (!CreateProcessW(nullptr, Widened(CommandLine(arguments)).data(), nullptr, nullptr, TRUE,
                            CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT,
                            EnvironmentFor(options).data(), nullptr, &startup, &started)) {
            const std::string reason = std::system_category().message(static_cast<int>(GetLastError()));
            throw InputError(fmt::format("cannot run '{}': {}", Printable(arguments[0]), Trim(reason)));
        }
        OwnedHandle process(started.hProcess);
        const OwnedHandle thread(started.hThread);
        if (!AssignProcessToJobObject(m_job.get(), process.get())) {
            TerminateProcess(process.get(), 1);
            ThrowLastError("AssignProcessToJobObject");
        }
        ResumeThread(thread.get());
        return process;
    }

    // False if some still run after that long.
    bool AwaitAll(double patienceNs) const {
        for (const double end = NowNs() + patienceNs; Accounts().ActiveProcesses > 0; SleepFor(200e3)) {
            if (NowNs() >= end) return false;
        }
        return true;
    }

    // Until they have ended, their files cannot be removed.
    void Kill() const {
        TerminateJobObject(m_job.get(), 1);
        AwaitAll(5e9);
    }

    double CpuNs() const {
        const auto accounts = Accounts();
        return 100 * static_cast<double>(accounts.TotalUserTime.QuadPart + accounts.TotalKernelTime.QuadPart);
    }

private:
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION Accounts() const {
        JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts{};
        QueryInformationJobObject(m_job.get(), JobObjectBasicAccountingInformation, &accounts, sizeof accounts,
                                  nullptr);
        return accounts;
    }

    OwnedHandle m_job;
};

// The thread that handles Ctrl+C kills them too.
std::mutex processTreesMutex;
std::vector<std::shared_ptr<const ProcessTree>> processTrees;

void ThrowIfInterrupted(const ProcessOptions& options) {
    if (options.MustStop()) throw Interrupted();
}

// False if it is interrupted, takes too long or says too much.
bool AwaitExit(HANDLE process, HANDLE output, const ProcessOptions& options) {
    constexpr DWORD kTickMs = 100;
    // Counting the waits that ran out, rather than reading a clock, leaves out the time spent suspended.
    for (int64_t ticks = 1; WaitForSingleObject(process, kTickMs) == WAIT_TIMEOUT; ++ticks) {
        if (options.MustStop()) return false;
        if (1e6 * kTickMs * static_cast<double>(ticks) > options.timeoutNs || BytesIn(output) > kMaxFileBytes)
            return false;
    }
    return true;
}

}  // namespace

ProcessResult RunProcess(const std::vector<std::string>& arguments, const ProcessOptions& options,
                         std::string_view input) {
    ThrowIfInterrupted(options);
    const OwnedHandle output = MakeStreamFile("");
    const auto tree = std::make_shared<const ProcessTree>();
    const OwnedHandle process = tree->Start(arguments, options, MakeStreamFile(input).get(), output.get());
    const double start = NowNs();
    std::unique_lock lock(processTreesMutex);
    processTrees.push_back(tree);
    lock.unlock();

    ProcessResult result;
    DWORD status = 0;
    constexpr DWORD kFirstException = 0x80000000;
    if (!AwaitExit(process.get(), output.get(), options)) {
        result.ending = EndingOfKilled(BytesIn(output.get()), options);
    } else if (GetExitCodeProcess(process.get(), &status); status >= kFirstException) {
        result.ending = fmt::format("ended with the code 0x{:08X}", status);
    } else {
        result.exitStatus = static_cast<int>(status);
        result.ending = fmt::format("exited with status {}", status);
        // A console's host ends a moment after its last program.
        constexpr double kLeastPatienceNs = 100e6;
        result.leftRunning = !options.mayLeaveRunning &&
                             !tree->AwaitAll(std::max(PatienceForLeftoversNs(NowNs() - start), kLeastPatienceNs));
    }
    result.wallNs = NowNs() - start;
    result.cpuNs = tree->CpuNs();
    if (!options.mayLeaveRunning || !result.exitStatus || tree->AwaitAll(0)) {
        tree->Kill();
        lock.lock();
        std::erase(processTrees, tree);
    }
    if (!result.exitStatus) ThrowIfInterrupted(options);
    result.output = TextOf(output.get());
    return result;
}

std::vector<std::string> ShellArguments(const std::string& command) {
    char folder[MAX_PATH] = "";
    GetSystemDirectoryA(folder, sizeof folder);
    return {std::string(folder) + "\\cmd.exe", std::string(kShellOptions), command};
}

// Children inherit the mode, so one that crashes waits for nobody to close a dialog.
void PrepareForChildProcesses() {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

void StopChildProcesses() {
    const std::lock_guard lock(processTreesMutex);
    for (const auto& tree : processTrees) tree->Kill();
    processTrees.clear();
}

std::string OwnProgram() {
    constexpr DWORD kLongestPath = 32768;
    std::wstring path(kLongestPath, 0);
    path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
    return std::filesystem::path(path).string();
}

void EndWithParent() {}

}  // namespace chika::bench
