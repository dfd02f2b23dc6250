#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>

namespace chika::bench {

// The state of one benchmark, which Google Benchmark calls several times. It lives from the first call until the next
// benchmark starts, so its thread pool stays warm and no other pool exists meanwhile.
class Fixture {
public:
    virtual ~Fixture() = default;
    virtual void Measure(benchmark::State& state) = 0;
};

using FixtureFactory = std::function<std::unique_ptr<Fixture>()>;
// The class's namespace differs between releases of Google Benchmark.
using Registered = std::remove_pointer_t<decltype(benchmark::RegisterBenchmark("", +[](benchmark::State&) {}))>;

// Registers a benchmark that reports the CPU time of the whole process. If it throws, it is marked as failed.
Registered& Register(const std::string& name, const FixtureFactory& create);

}  // namespace chika::bench
