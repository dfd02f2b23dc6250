#include "this_thread.hpp"

#include <pthread.h>
#include "platform/threads.hpp"

namespace chika::jobs::test {

std::string ThisThreadsName() {
    char name[16] = {};
    pthread_getname_np(pthread_self(), name, sizeof name);
    return name;
}

std::vector<uint32_t> ThisThreadsCpus() {
    return platform::AllowedCpus();
}

}  // namespace chika::jobs::test
