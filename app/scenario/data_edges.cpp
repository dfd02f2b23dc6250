#include "scenario/data_edges.hpp"

#include <optional>
#include <string_view>
#include <unordered_map>

namespace chika::bench {
namespace {

struct DataUsers {
    std::optional<uint32_t> writer;
    std::vector<uint32_t> readers;  // since that writer
};

}  // namespace

void AddDataEdges(std::vector<Node>& nodes) {
    std::unordered_map<std::string_view, DataUsers> usersOfData;
    for (uint32_t index = 0; index < nodes.size(); ++index) {
        std::vector<uint32_t>& after = nodes[index].after;
        for (const DataUse& use : nodes[index].data) {
            DataUsers& users = usersOfData[use.name];
            if (use.writes && !users.readers.empty()) {
                after.insert(after.end(), users.readers.begin(), users.readers.end());
            } else if (users.writer) {
                after.push_back(*users.writer);
            }
            if (use.writes) {
                users = {index, {}};
            } else {
                users.readers.push_back(index);
            }
        }
    }
}

}  // namespace chika::bench
