#include <chika/jobs/job_allocator.hpp>

#include <new>

namespace chika::jobs {
namespace {

void* AllocateGlobally(void* /*user*/, size_t bytes, size_t alignment) {
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator new(bytes, std::nothrow);
    return ::operator new(bytes, std::align_val_t{alignment}, std::nothrow);
}

void FreeGlobally(void* /*user*/, void* memory, size_t /*bytes*/, size_t alignment) {
    if (alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
        ::operator delete(memory);
    } else {
        ::operator delete(memory, std::align_val_t{alignment});
    }
}

constexpr JobAllocator kGlobalAllocator{AllocateGlobally, FreeGlobally, nullptr};
constinit JobAllocator g_defaultAllocator = kGlobalAllocator;

}  // namespace

void SetDefaultAllocator(JobAllocator allocator) {
    g_defaultAllocator = allocator.allocate != nullptr ? allocator : kGlobalAllocator;
}

JobAllocator GetDefaultAllocator() {
    return g_defaultAllocator;
}

}  // namespace chika::jobs
