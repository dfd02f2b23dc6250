#include "measure/steady.hpp"

#include <malloc.h>
#include <sched.h>

#include <climits>
#include <vector>

#include "measure/cpu_clock.hpp"

namespace chika::bench {

void KeepFreedMemory() {
    constexpr int kLargestInHeap = 32 << 20;  // glibc's limit
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_THRESHOLD, kLargestInHeap);
    mallopt(M_TOP_PAD, 2 * kLargestInHeap);  // or a thread's emptied heap is unmapped all the same
}

void SpreadThreads() {
    const int ownCpu = sched_getcpu();
    for (const int thread : OtherThreads()) {
        cpu_set_t allowed;
        if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2) continue;
        cpu_set_t elsewhere = allowed;
        CPU_CLR(ownCpu, &elsewhere);
        sched_setaffinity(thread, sizeof elsewhere, &elsewhere);
        sched_setaffinity(thread, sizeof allowed, &allowed);
    }
}

}  // namespace chika::bench
