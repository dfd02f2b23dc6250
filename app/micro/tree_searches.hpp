// Two well-known fork-join benchmarks, Skynet and N-queens, in which each level of the tree is a small loop. The caller
// supplies `forEach(count, body)`, which calls body(i) for each i, and `onLeaf`, which is called for each leaf.
#pragma once

#include <array>
#include <cstdint>

namespace chika::bench {

inline constexpr uint32_t kSkynetLeaves = 100'000;
inline constexpr uint32_t kQueens = 10;
inline constexpr uint32_t kQueensSolutions = 724;

// A tree with ten branches at each level.
template <class ForEach, class OnLeaf>
void Skynet(const ForEach& forEach, const OnLeaf& onLeaf, uint32_t first = 0, uint32_t leaves = kSkynetLeaves) {
    if (leaves == 1) return onLeaf(first);
    forEach(10, [&](uint32_t branch) { Skynet(forEach, onLeaf, first + branch * (leaves / 10), leaves / 10); });
}

// The column of the queen in each row.
using Board = std::array<uint8_t, kQueens>;

// Finds every way to place the queens so that none attacks another, one row at each level.
template <class ForEach, class OnLeaf>
void PlaceQueens(const ForEach& forEach, const OnLeaf& onLeaf, const Board& board = {}, int row = 0) {
    if (row == kQueens) return onLeaf(board);
    Board safeColumns{};
    uint32_t safeCount = 0;
    for (int column = 0; column < int{kQueens}; ++column) {
        bool isSafe = true;
        for (int above = 0; isSafe && above < row; ++above) {
            const int sideways = column - board[above];
            isSafe = sideways != 0 && sideways != row - above && sideways != above - row;
        }
        if (isSafe) safeColumns[safeCount++] = static_cast<uint8_t>(column);
    }
    if (safeCount == 0) return;
    forEach(safeCount, [&](uint32_t choice) {
        Board next = board;
        next[row] = safeColumns[choice];
        PlaceQueens(forEach, onLeaf, next, row + 1);
    });
}

// A serial `forEach`, which uses no scheduler.
inline constexpr auto kOneByOne = [](uint32_t count, const auto& body) {
    for (uint32_t index = 0; index < count; ++index) body(index);
};

}  // namespace chika::bench
