// A game's code that is loaded and unloaded, built without exceptions or RTTI.
#include <chika/profiler.hpp>

#include <mutex>

struct World {
    // Defined in the class, so that a static in any macro would be a unique symbol.
    void Tick() {
        CHIKA_SCOPE("Module scope");
        CHIKA_PLOT("Module plot", 3);
        CHIKA_NOTE("Module note");
        CHIKA_WRITES("Module data", 0, 4);
        const std::lock_guard held(lock);
    }

    chika::profiler::Lockable<std::mutex> lock{"Module lock"};
};

extern "C" void Tick() {
    chika::profiler::SetThreadName("Module thread");
    World().Tick();
}
