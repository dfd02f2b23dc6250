// Uses chika::live alone.
#include <chika/live.hpp>

int main() {
    const chika::profiler::LiveServer server({.port = 0});
    return server.Port() != 0 && !chika::profiler::IsCapturing() ? 0 : 1;
}
