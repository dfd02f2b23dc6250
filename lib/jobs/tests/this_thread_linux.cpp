#include "this_thread.hpp"

#include <pthread.h>
#include <sched.h>

namespace chika::jobs::test {

std::string ThisThreadsName() {
    char name[16] = {};
    pthread_getname_np(pthread_self(), name, sizeof name);
    return name;
}

std::vector<uint32_t> ThisThreadsCpus() {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    std::vector<uint32_t> cpus;
    for (uint32_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
    }
    return cpus;
}

}  // namespace chika::jobs::test
