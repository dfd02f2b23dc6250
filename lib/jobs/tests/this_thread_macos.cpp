#include "this_thread.hpp"

#include <pthread.h>

namespace chika::jobs::test {

std::string ThisThreadsName() {
    char name[64] = {};
    pthread_getname_np(pthread_self(), name, sizeof name);
    return name;
}

}  // namespace chika::jobs::test
