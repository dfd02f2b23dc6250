// Records seeded games of varied shape, each with one planted problem or none, and scores what the analysis says. Their
// work is sleeping, so that a small machine can stand in for 16 cores. docs/analysis.md has the figures.
// usage: planted_games advice FIRST_SEED COUNT    how often the planted cause comes first
//        planted_games cores FIRST_SEED COUNT     predictions for unequal cores against runs with slowed threads
#include <chika/jobs.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/profiler.hpp>
#include <chika/trace.hpp>

#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <random>
#include <thread>

namespace {

using namespace chika;
using jobs::ParallelForRange;
using Clock = std::chrono::steady_clock;

enum Problem : uint8_t { None, Spike, Lock, Uneven, Dependency, LongJob, RenderSpike, kProblemCount };
constexpr const char* kProblemNames[] = {"healthy",
                                         "a rare long job",
                                         "a contended lock",
                                         "uneven chunks",
                                         "a needless dependency",
                                         "a long job on a worker",
                                         "a slow render scope"};

class Game {
public:
    // The second half of the threads are slowed by `slowdown`.
    Game(uint32_t seed, Problem problem, double slowdown = 1)
        : m_random(seed),
          m_problem(problem),
          m_slowdown(slowdown),
          m_threads(2 + Below(15)),
          m_hasRender(Below(2) == 0 || problem == RenderSpike),
          m_hasAudio(Below(2) == 0) {
        if (!m_jobs.Initialize({.workerCount = m_threads - 1})) std::abort();
        BuildGraph();
    }

    uint32_t Threads() const { return m_threads; }
    const std::string& Cause() const { return m_cause; }

    trace::Trace Record(uint32_t frames) {
        profiler::StartCapture();
        {
            std::jthread render(m_hasRender ? std::jthread([&] { Render(frames); }) : std::jthread());
            std::jthread audio(m_hasAudio ? std::jthread([this](const std::stop_token& stop) { Mix(stop); })
                                          : std::jthread());
            for (m_frame = 0; m_frame < frames; ++m_frame) PlayFrame();
        }
        m_jobs.Shutdown();
        profiler::StopCapture();
        return trace::TraceOf(profiler::Snapshot());
    }

private:
    uint32_t Below(uint32_t end) { return static_cast<uint32_t>(m_random() % end); }
    static bool IsRare(uint32_t frame) { return frame % 8 == 4; }

    void Work(double microseconds) const {
        const uint32_t index = m_jobs.ThreadIndex();
        const bool isSlow = index >= (m_threads + 1) / 2 && index < m_threads;
        std::this_thread::sleep_for(
            std::chrono::duration<double, std::micro>(microseconds * (isSlow ? m_slowdown : 1)));
    }

    // A chain of loops that each fill the machine, with short jobs beside them.
    void BuildGraph() {
        const uint32_t stages = 3 + Below(3);
        const uint32_t planted = Below(stages);
        for (uint32_t stage = 0; stage < stages; ++stage) {
            const std::string number = std::to_string(stage);
            const std::string input = "Data " + number;
            const std::string output = "Data " + std::to_string(stage + 1);
            const Problem here = stage == planted ? m_problem : None;
            const uint32_t chunks = m_threads * (2 + Below(3));
            const auto runChunk = [this, here, time = 200.0 + Below(200),
                                   heavy = Below(chunks)](ParallelForRange range) {
                std::unique_lock held(m_lock, std::defer_lock);
                if (here == Lock) held.lock();
                Work(here == Uneven && range.begin == heavy ? 5000 : time);
            };
            m_graph.AddLoop("Loop " + number, chunks, 1, runChunk, jobs::Reads(input), jobs::Writes(output));
            const auto runJob = [this, here, time = 100.0 + Below(200)] {
                Work(here == Spike && IsRare(m_frame) ? 15'000 : time);
            };
            m_graph.Add("Job " + number, runJob, jobs::Reads(input), jobs::Writes("Side " + number));
            if (here == Spike || here == Uneven) m_cause = (here == Spike ? "Job " : "Loop ") + number;
        }
        if (m_problem == Lock) m_cause = "Heap";
        if (m_problem == LongJob) m_cause = "Decode";
        if (m_problem == RenderSpike) m_cause = "Draw";
        if (m_problem != Dependency) return;
        // Two chains of jobs that could run beside the loops and each other.
        jobs::JobGraph::Node ends[2][2];
        for (int chain = 0; chain < 2; ++chain) {
            const std::string name = chain == 0 ? "Sound " : "Network ";
            for (int link = 0; link < 4; ++link) {
                ends[chain][1] = m_graph.Add(name + std::to_string(link), [this] { Work(1500); }, jobs::Writes(name));
                if (link == 0) ends[chain][0] = ends[chain][1];
            }
        }
        m_graph.AddDependency(ends[0][1], ends[1][0]);
        m_cause = "Sound 3:Network 0";
    }

    void PlayFrame() {
        profiler::FrameMark();
        // As many as take all the workers, so that it matters on any number of threads.
        for (uint32_t job = 1; m_problem == LongJob && IsRare(m_frame) && job < m_threads; ++job)
            m_jobs.Detach(m_jobs.Schedule("Decode", [this] { Work(20'000); }));
        jobs::ScopedJob(m_jobs, m_graph.Run(m_jobs)).Wait();
        if (m_hasRender) {
            std::unique_lock lock(m_mutex);
            {
                CHIKA_SCOPE("Wait for render");
                m_changed.wait(lock, [this] { return m_drawn == m_frame; });
            }
            m_submitted = m_frame + 1;
            m_changed.notify_all();
        }
        profiler::FrameEndMark();
        Work(1000);
    }

    // It has no marks, so the analysis must infer the hand-overs.
    void Render(uint32_t frames) {
        profiler::SetThreadName("Render");
        for (uint32_t frame = 0; frame < frames; ++frame) {
            std::unique_lock lock(m_mutex);
            m_changed.wait(lock, [&] { return m_submitted > frame; });
            lock.unlock();
            {
                CHIKA_SCOPE("Draw");
                Work(m_problem == RenderSpike && IsRare(frame) ? 20'000 : 1500);
            }
            lock.lock();
            m_drawn = frame + 1;
            m_changed.notify_all();
        }
    }

    void Mix(const std::stop_token& stop) {
        const jobs::AttachedThread attached(m_jobs, "Audio");
        for (Clock::time_point due = Clock::now(); !stop.stop_requested();
             std::this_thread::sleep_until(due += std::chrono::milliseconds(10)))
            jobs::ScopedJob(m_jobs, m_jobs.Schedule("Mix", [this] { Work(200); })).Wait();
    }

    std::mt19937 m_random;
    const Problem m_problem;
    const double m_slowdown;
    const uint32_t m_threads;
    const bool m_hasRender;
    const bool m_hasAudio;
    jobs::JobSystem m_jobs;
    jobs::JobGraph m_graph;
    profiler::Lockable<std::mutex> m_lock{"Heap"};
    std::string m_cause;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    uint32_t m_frame = 0;
    uint32_t m_submitted = 0;
    uint32_t m_drawn = 0;
};

void ScoreAdvice(uint32_t firstSeed, uint32_t count) {
    uint32_t games[kProblemCount]{};
    uint32_t right[kProblemCount]{};
    for (uint32_t seed = firstSeed; seed < firstSeed + count; ++seed) {
        // A quarter of the games are healthy.
        const auto problem = static_cast<Problem>(seed % (kProblemCount + 1) % kProblemCount);
        Game game(seed, problem);
        const trace::Trace recorded = game.Record(32);
        const std::vector<trace::Advice> advice = trace::Advise(recorded, trace::Analyze(recorded));
        const bool isRight = problem == None ? advice.empty() : !advice.empty() && advice[0].subject == game.Cause();
        ++games[problem];
        right[problem] += isRight ? 1 : 0;
        if (isRight) continue;
        std::printf("seed %u, %u threads, %s: %s\n", seed, game.Threads(), kProblemNames[problem],
                    advice.empty() ? "no advice" : advice[0].finding.c_str());
    }
    for (size_t problem = 0; problem < kProblemCount; ++problem)
        std::printf("%-24s right in %u of %u\n", kProblemNames[problem], right[problem], games[problem]);
}

void ScoreUnequalCores(uint32_t firstSeed, uint32_t count) {
    for (uint32_t seed = firstSeed; seed < firstSeed + count; ++seed) {
        Game game(seed, None);
        const trace::Machine machine{{(game.Threads() + 1) / 2}, {game.Threads() / 2, 0.5}};
        const int64_t predictedNs = trace::Predict(game.Record(32), machine).frameNs;
        const trace::Trace slowed = Game(seed, None, 2).Record(32);
        std::vector<int64_t> framesNs;
        for (const trace::TimeRange frame : trace::Frames(slowed)) framesNs.push_back(frame.DurationNs());
        const int64_t measuredNs = trace::PercentilesOf(std::move(framesNs)).p50Ns;
        std::printf("seed %u, %u+%ux0.5: predicted %+.1f%% of measured\n", seed, machine[0].count, machine[1].count,
                    100 * (static_cast<double>(predictedNs) / static_cast<double>(measuredNs) - 1));
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::string_view part = argc == 4 ? argv[1] : "";
    if (part != "advice" && part != "cores") {
        std::fputs("usage: planted_games advice|cores FIRST_SEED COUNT\n", stderr);
        return 2;
    }
    (part == "advice" ? ScoreAdvice : ScoreUnequalCores)(static_cast<uint32_t>(std::atoi(argv[2])),
                                                         static_cast<uint32_t>(std::atoi(argv[3])));
}
