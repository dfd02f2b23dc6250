#include "program.hpp"

#include <numeric>

namespace chika::jobs::test {
namespace {

constexpr uint32_t kDeepestSpawn = 3;

class Maker {
public:
    Maker(const std::function<uint32_t(uint32_t)>& pick, bool crossWaits) : m_pick(pick), m_crossWaits(crossWaits) {}

    // Top nodes get a rank that is unrelated to their order. Everything depends on and waits for lower ranks only.
    Program Make(uint32_t count) {
        m_program.nodes.resize(count);
        m_program.top.resize(count);
        std::iota(m_program.top.begin(), m_program.top.end(), 0);
        std::vector<uint32_t> byRank = m_program.top;
        for (uint32_t i = 0; i < count; ++i) std::swap(byRank[i], byRank[i + m_pick(count - i)]);
        for (const uint32_t id : byRank) {
            std::vector<uint32_t> earlier;
            std::copy_if(m_lower.begin(), m_lower.end(), std::back_inserter(earlier),
                         [&](uint32_t other) { return other < id; });
            Fill(id,
                 OneIn(8)   ? Node::Kind::Counter
                 : OneIn(6) ? Node::Kind::Loop
                            : Node::Kind::Awaited,
                 earlier, 0, false);
            m_lower.push_back(id);
        }
        return std::move(m_program);
    }

private:
    bool OneIn(uint32_t n) { return m_pick(n) == n - 1; }

    std::vector<uint32_t> Some(const std::vector<uint32_t>& from, uint32_t most) {
        std::vector<uint32_t> chosen(from.empty() ? 0 : m_pick(most + 1));
        for (uint32_t& id : chosen) id = from[m_pick(static_cast<uint32_t>(from.size()))];
        return chosen;
    }

    // An isolated wait blocks its thread for other work, so what it needs must be its caller's own and free to run
    // there.
    void Fill(uint32_t id, Node::Kind kind, const std::vector<uint32_t>& earlier, uint32_t depth,
              bool insideIsolation) {
        Node node;
        node.kind = kind;
        if (kind != Node::Kind::Counter) {
            node.isolated = depth > 0 && kind != Node::Kind::Child && OneIn(10);
            insideIsolation |= node.isolated;
            if (!insideIsolation && OneIn(4)) node.options.target = static_cast<JobTarget>(m_pick(3));
            if (OneIn(4)) node.options.priority = static_cast<JobPriority>(m_pick(3));
            node.options.failurePolicy = static_cast<JobFailurePolicy>(m_pick(3));
            node.throws = OneIn(10);
            node.chunks = kind == Node::Kind::Loop ? m_pick(40) : 0;
            if (kind != Node::Kind::Child && !node.isolated) node.after = Some(earlier, 3);
            if (m_crossWaits && !insideIsolation) node.waitsFor = Some(m_lower, 2);
        }
        const bool spawns = (kind == Node::Kind::Awaited || kind == Node::Kind::Child) && depth < kDeepestSpawn;
        std::vector<uint32_t> siblings;
        for (uint32_t count = spawns ? m_pick(4) : 0; count > 0; --count) {
            const auto spawn = static_cast<uint32_t>(m_program.nodes.size());
            m_program.nodes.emplace_back();
            Fill(spawn, static_cast<Node::Kind>(m_pick(3)), siblings, depth + 1, insideIsolation);
            node.spawns.push_back(spawn);
            if (!m_program.nodes[spawn].isolated) siblings.push_back(spawn);
        }
        m_program.nodes[id] = std::move(node);
    }

    const std::function<uint32_t(uint32_t)>& m_pick;
    bool m_crossWaits;
    Program m_program;
    std::vector<uint32_t> m_lower;
};

}  // namespace

Program MakeProgram(const std::function<uint32_t(uint32_t)>& pick, uint32_t mostTopNodes, bool crossWaits) {
    return Maker(pick, crossWaits).Make(1 + pick(mostTopNodes));
}

uint32_t SlotsNeeded(const Program& program) {
    return static_cast<uint32_t>(program.nodes.size()) + 1;
}

}  // namespace chika::jobs::test
