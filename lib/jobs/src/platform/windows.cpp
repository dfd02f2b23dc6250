#include "platform/modules.hpp"
#include "platform/pages.hpp"
#include "platform/processor_groups.hpp"
#include "platform/threads.hpp"

#include <windows.h>

#include <array>
#include <bit>

namespace chika::jobs::platform {
namespace {

// The processors that the process may use, as a mask for each group.
class Groups {
public:
    Groups() {
        GROUP_AFFINITY own{};
        GetThreadGroupAffinity(GetCurrentThread(), &own);
        DWORD_PTR process = 0;
        DWORD_PTR system = 0;
        GetProcessAffinityMask(GetCurrentProcess(), &process, &system);
        if (GetActiveProcessorGroupCount() == 1 || process != system) {
            masks[own.Group] = process;
            return;
        }
        spansGroups = true;
        for (WORD group = 0; group < GetActiveProcessorGroupCount() && group < masks.size(); ++group) {
            masks[group] = ~uint64_t{0} >> (64 - GetActiveProcessorCount(group));
        }
    }

    std::array<uint64_t, 64> masks{};
    bool spansGroups = false;
};

void SetAffinity(uint32_t group, uint64_t mask) {
    GROUP_AFFINITY affinity{};
    affinity.Group = static_cast<WORD>(group);
    affinity.Mask = mask;
    SetThreadGroupAffinity(GetCurrentThread(), &affinity, nullptr);
}

DWORD WINAPI EnterThread(void* self) {
    static_cast<const Thread*>(self)->Run();
    return 0;
}

}  // namespace

bool Thread::Start(void (*run)(void*), void* argument, size_t extraStack) {
    constexpr size_t kUsualStackSize = size_t{1} << 20;
    m_run = run;
    m_argument = argument;
    m_handle = std::bit_cast<uintptr_t>(CreateThread(nullptr, extraStack == 0 ? 0 : kUsualStackSize + extraStack,
                                                     EnterThread, this, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
    return m_handle != 0;
}

void Thread::Join() {
    if (m_handle == 0) return;
    const auto handle = std::bit_cast<HANDLE>(std::exchange(m_handle, 0));
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
}

bool StartDetachedThread(void* (*run)(void*), void* argument) {
    // On a 64-bit target the two kinds of function are called alike.
    const HANDLE handle = CreateThread(nullptr, 0, std::bit_cast<LPTHREAD_START_ROUTINE>(run), argument, 0, nullptr);
    return handle != nullptr && CloseHandle(handle) != FALSE;
}

ModuleReference::ModuleReference(const void* address) {
    HMODULE found = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, static_cast<LPCWSTR>(address), &found);
    m_module = found;
}

ModuleReference::~ModuleReference() {
    if (m_module != nullptr) FreeLibrary(static_cast<HMODULE>(m_module));
}

bool HaveOtherThreadsBeenKilled() {
    // Microsoft documents this function, but declares it in no header.
    using Ask = BOOLEAN(NTAPI*)();
    const auto address = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress");
    return address != nullptr && std::bit_cast<Ask>(address)() != FALSE;
}

void* MapZeroedPages(size_t bytes) {
    return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void* ReservePages(size_t bytes) {
    return VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_NOACCESS);
}

bool CommitPages(void* pages, size_t bytes) {
    return bytes == 0 || VirtualAlloc(pages, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}

size_t AddressSpaceLimit() {
    return SIZE_MAX;
}

void UnmapPages(void* pages, size_t /*bytes*/) {
    VirtualFree(pages, 0, MEM_RELEASE);
}

void YieldThread() {
    SwitchToThread();
}

StackBounds ThreadStackBounds() {
    ULONG_PTR low = 0;
    ULONG_PTR high = 0;
    GetCurrentThreadStackLimits(&low, &high);
    return {low, high};
}

uint32_t AllowedCpuCount() {
    return CountProcessors(Groups().masks);
}

void PinThread(uint32_t position) {
    const Processor processor = ProcessorAt(Groups().masks, position);
    SetAffinity(processor.group, processor.mask);
}

// Before Windows 11 a thread stays in the group of 64 processors that it starts in.
void SpreadThread(uint32_t position) {
    const Groups groups;
    if (!groups.spansGroups) return;
    const uint32_t group = ProcessorAt(groups.masks, position).group;
    SetAffinity(group, groups.masks[group]);
}

uint32_t CurrentCpu() {
    return UINT32_MAX;
}

void MoveThreadToCpu(bool (* /*isWanted*/)(const void*, uint32_t), const void* /*argument*/) {}

void NameThread(const char* name) {
    // Looked up at run time, because MinGW's headers lack it.
    using Describe = HRESULT(WINAPI*)(HANDLE, PCWSTR);
    const auto address = GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "SetThreadDescription");
    std::array<wchar_t, 256> wide{};
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide.data(), static_cast<int>(wide.size() - 1));
    if (address != nullptr) std::bit_cast<Describe>(address)(GetCurrentThread(), wide.data());
}

// THREAD_MODE_BACKGROUND_BEGIN would also throttle the thread's file reads. A boost after a wait would lift it over a
// worker.
void MoveThreadToBackground() {
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST);
    SetThreadPriorityBoost(GetCurrentThread(), TRUE);
}

uint32_t CpuQuota() {
    return 0;
}

void AtFork(void (* /*before*/)(), void (* /*inParent*/)(), void (* /*inChild*/)()) {}

}  // namespace chika::jobs::platform
