#include "scenario/patterns.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/random.hpp"

namespace chika::bench {
namespace {

uint32_t FirstRowWidth(const Step& step) {
    return step.pattern == Pattern::Tree ? 1 : step.width;
}

uint32_t NextRowWidth(const Step& step, uint32_t width) {
    if (step.pattern != Pattern::Tree) return width;
    return static_cast<uint32_t>(std::min<uint64_t>(uint64_t{width} * step.fanout, step.width));
}

// Picks the columns in the row above that a node depends on.
class ColumnPicker {
public:
    ColumnPicker(const Step& step, uint64_t seed) : m_step(step), m_random(seed) {
        if (step.pattern != Pattern::Random) return;
        m_shuffled.resize(step.width);
        std::iota(m_shuffled.begin(), m_shuffled.end(), 0U);
    }

    void Pick(uint32_t row, uint32_t column, uint32_t width, uint32_t widthAbove, std::vector<uint32_t>& columns) {
        switch (*m_step.pattern) {
            case Pattern::Chain:
            case Pattern::Wavefront: columns.push_back(column); break;
            case Pattern::Tree: columns.push_back(static_cast<uint32_t>(uint64_t{column} * widthAbove / width)); break;
            case Pattern::Stencil:
                if (column > 0) columns.push_back(column - 1);
                columns.push_back(column);
                if (column + 1 < width) columns.push_back(column + 1);
                break;
            case Pattern::Fft:
                columns.push_back(column);
                if (width > 1) columns.push_back(column ^ 1U << (row - 1) % FftStages(width));
                break;
            case Pattern::AllToAll:
                for (uint32_t above = 0; above < width; ++above) columns.push_back(above);
                break;
            case Pattern::Random:
                for (uint32_t i = 0; i < std::min(m_step.degree, width); ++i) {
                    std::swap(m_shuffled[i], m_shuffled[i + m_random.Below(width - i)]);
                    columns.push_back(m_shuffled[i]);
                }
                break;
            case Pattern::Frame: break;
        }
    }

private:
    const Step& m_step;
    Random m_random;
    std::vector<uint32_t> m_shuffled;
};

double TreeNodes(const Step& step) {
    double nodes = 0;
    uint32_t width = 1;
    uint32_t row = 0;
    for (; row < step.depth && NextRowWidth(step, width) > width; ++row) {
        nodes += width;
        width = NextRowWidth(step, width);
    }
    return nodes + static_cast<double>(step.depth - row) * width;
}

}  // namespace

uint32_t FftStages(uint32_t width) {
    return std::bit_width(width - 1);
}

Size PatternSize(const Step& step) {
    const double width = step.width;
    const double nodes = width * step.depth;
    const double laterRows = step.depth - 1;
    switch (*step.pattern) {
        case Pattern::Chain: return {nodes, laterRows * width};
        case Pattern::Stencil: return {nodes, laterRows * (3 * width - 2)};
        case Pattern::Tree: return {TreeNodes(step), TreeNodes(step) - 1};
        case Pattern::Fft: return {nodes, laterRows * width * std::min(width, 2.0)};
        case Pattern::Wavefront: return {nodes, laterRows * width + step.depth * (width - 1)};
        case Pattern::AllToAll: return {nodes, laterRows * width * width};
        case Pattern::Random: return {nodes, laterRows * width * std::min(step.degree, step.width)};
        case Pattern::Frame: break;
    }
    return {};
}

void ExpandPattern(const Step& step, uint64_t seed, const std::function<void(std::span<const uint32_t>)>& addNode) {
    ColumnPicker picker(step, seed);
    std::vector<uint32_t> prerequisites;
    uint32_t rowStart = 0;
    uint32_t widthAbove = 0;
    uint32_t width = FirstRowWidth(step);
    for (uint32_t row = 0; row < step.depth; ++row) {
        for (uint32_t column = 0; column < width; ++column) {
            prerequisites.clear();
            if (row > 0) picker.Pick(row, column, width, widthAbove, prerequisites);
            for (uint32_t& above : prerequisites) above += rowStart - widthAbove;
            if (step.pattern == Pattern::Wavefront && column > 0) prerequisites.push_back(rowStart + column - 1);
            addNode(prerequisites);
        }
        rowStart += width;
        widthAbove = width;
        width = NextRowWidth(step, width);
    }
}

}  // namespace chika::bench
