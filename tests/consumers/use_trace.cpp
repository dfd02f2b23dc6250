// Uses chika::trace alone.
#include <chika/trace/read.hpp>

#include <sstream>

int main() {
    std::istringstream text(R"([{"name": "Draw", "ph": "X", "ts": 0, "dur": 5, "pid": 1, "tid": 1}])");
    return chika::trace::ReadTrace(text).slices.at(0).DurationNs() == 5000 ? 0 : 1;
}
