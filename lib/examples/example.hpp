// What the examples share: a check, and their command line.
#pragma once

#include <chika/profiler.hpp>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace example {

inline void Expect(bool holds, const char* claim) {
    if (!holds) throw std::runtime_error(std::string("expected that ") + claim);
}

// Records the part of a program that is worth looking at, if the user gave a file.
class Tracing {
public:
    explicit Tracing(std::filesystem::path file) : m_file(std::move(file)) {}

    template <class Part>
    void Record(Part part) const {
        if (!m_file.empty()) chika::profiler::StartCapture();
        part();
        if (m_file.empty()) return;
        chika::profiler::StopCapture();
        chika::profiler::WriteTrace(chika::profiler::Snapshot(), m_file);
    }

private:
    std::filesystem::path m_file;
};

// `compare` is for an example that can time itself against other thread pools.
inline int Main(std::span<char*> arguments, void (*run)(const Tracing&), void (*compare)(int rounds) = nullptr) {
    const std::string_view option = arguments.size() == 3 ? arguments[1] : "";
    int rounds = 0;
    if (option == "--rounds" && compare != nullptr) {
        const std::string_view number = arguments[2];
        if (std::from_chars(number.data(), number.data() + number.size(), rounds).ptr != number.data() + number.size())
            rounds = 0;
    }
    if (arguments.size() != 1 && option != "--trace" && rounds < 1) {
        std::fprintf(stderr, "usage: %s [--trace FILE%s]\n", arguments[0], compare != nullptr ? " | --rounds N" : "");
        return 2;
    }
    try {
        rounds > 0 ? compare(rounds) : run(Tracing(option == "--trace" ? arguments[2] : ""));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}

}  // namespace example
