#include "measure/shard.hpp"

#include <map>
#include <tuple>

namespace chika::bench {

ShardPoints TakeShard(std::vector<Point> all, Shard shard) {
    std::map<std::tuple<std::string, float, double>, size_t> groups;
    std::vector<size_t> groupOf;
    groupOf.reserve(all.size());
    for (const Point& point : all) {
        // Comparing as floats hides rounding errors in the sums. If the tasks are empty, their number is compared
        // instead.
        const std::tuple work(point.name, static_cast<float>(point.size.workNs),
                              point.size.workNs > 0 ? 0 : point.size.tasks);
        groupOf.push_back(groups.emplace(work, groups.size()).first->second);
    }

    ShardPoints taken;
    taken.splitsRivals = groups.size() < shard.count && groups.size() < all.size();
    for (size_t i = 0; i < all.size(); ++i) {
        const size_t turn = taken.splitsRivals ? i : groupOf[i];
        if (turn % shard.count == shard.index - 1) taken.points.push_back(std::move(all[i]));
    }
    return taken;
}

}  // namespace chika::bench
