#include "scenario/workflow.hpp"

#include "support/tests/testing.hpp"

namespace chika::bench {
namespace {

Imported ImportTasks(const std::string& specified, const std::string& executed = "") {
    const std::string execution = executed.empty() ? "" : R"(, "execution": {"tasks": [)" + executed + "]}";
    return ImportWorkflow(R"({"workflow": {"specification": {"tasks": [)" + specified + "]}" + execution + "}}",
                          "flow.json", 1200);
}

constexpr const char* kThreeTasks = R"({"id": "c", "name": "same", "parents": ["a", "b"]},
    {"id": "a", "name": "same", "children": ["b", "c"]}, {"id": "b", "name": "b", "parents": []})";

TEST(Workflow, KeepsDependenciesFromEitherSideAndScalesRuntimes) {
    const Imported imported = ImportTasks(kThreeTasks, R"({"id": "b", "runtimeInSeconds": 0},
        {"id": "a", "runtimeInSeconds": 1}, {"id": "c", "runtimeInSeconds": 3})");
    EXPECT_THAT(imported.scenario.steps.at(0).nodes,
                ElementsAre(Node{"a", "same", {300}, {}, {}}, Node{"b", "", {0}, {}, {0}},
                            Node{"c", "same", {900}, {}, {0, 1}}));
    EXPECT_THAT(imported.notes, IsEmpty());
}

TEST(Workflow, SaysWhatItAssumesForMissingRuntimes) {
    const Imported none = ImportTasks(kThreeTasks);
    EXPECT_EQ(none.scenario.steps[0].nodes[1].work.timeNs, 400);
    EXPECT_THAT(none.notes, ElementsAre(HasSubstr("no runtimes")));

    const Imported some =
        ImportTasks(kThreeTasks, R"({"id": "a", "runtimeInSeconds": 1}, {"id": "c", "runtimeInSeconds": 3})");
    EXPECT_EQ(some.scenario.steps[0].nodes[0].work.timeNs, 200);
    EXPECT_EQ(some.scenario.steps[0].nodes[1].work.timeNs, 400);
    EXPECT_THAT(some.notes, ElementsAre(HasSubstr("mean runtime")));
}

TEST(Workflow, RefusesClearly) {
    EXPECT_THAT(RefusalOf([] { ImportTasks(R"({"id": "a", "parents": ["z"]})"); }),
                HasSubstr("no task has the id 'z'"));
    EXPECT_THAT(RefusalOf([] { ImportTasks(R"({"id": "a", "children": ["a"]})"); }), HasSubstr("cycle"));
    EXPECT_THAT(RefusalOf([] { ImportTasks(kThreeTasks, R"({"id": "a", "runtimeInSeconds": -1})"); }),
                HasSubstr("from 0"));
    EXPECT_THAT(RefusalOf([] { ImportWorkflow(R"({"workflow": {"tasks": []}})", "f"); }), HasSubstr("older than 1.5"));
    EXPECT_THAT(RefusalOf([] { ImportWorkflow("[]", "f"); }), HasSubstr("not a WfFormat workflow"));
}

}  // namespace
}  // namespace chika::bench
