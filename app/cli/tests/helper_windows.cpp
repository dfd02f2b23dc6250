// Stands in for the commands that a test would have a POSIX shell run.
#include <cstdio>
#include <fstream>
#include <string>

#include "support/platform/windows.hpp"

namespace {

// Runs a command line on a console of its own, and presses Ctrl+C there once the file "held" exists.
int Interrupt(char* commandLine) {
    FreeConsole();
    AllocConsole();
    SetConsoleCtrlHandler(nullptr, FALSE);
    SetConsoleCtrlHandler([](DWORD) { return TRUE; }, TRUE);
    STARTUPINFOA startup{};
    startup.cb = sizeof startup;
    PROCESS_INFORMATION started{};
    if (!CreateProcessA(nullptr, commandLine, nullptr, nullptr, FALSE, 0, nullptr, nullptr, &startup, &started))
        return 1;
    while (!std::ifstream("held") && WaitForSingleObject(started.hProcess, 10) == WAIT_TIMEOUT) continue;
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    WaitForSingleObject(started.hProcess, INFINITE);
    DWORD status = 0;
    GetExitCodeProcess(started.hProcess, &status);
    return static_cast<int>(status);
}

}  // namespace

int main(int argc, char** argv) {
    const std::string action = argc > 1 ? argv[1] : "";
    if (action == "interrupt") return Interrupt(argv[2]);
    if (action == "crash") ExitProcess(EXCEPTION_ACCESS_VIOLATION);
    if (action == "hold") {
        // While it lives, its file cannot be removed.
        const std::ofstream held("held");
        Sleep(INFINITE);
    }
    for (int i = 1; i < argc; ++i) std::printf("[%s]", argv[i]);
    return 0;
}
