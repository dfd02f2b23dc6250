#include "scene.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionDispatcherMt.h>

#include <algorithm>
#include <utility>

namespace example {
namespace {

// Bullet lists new contacts by the thread that found them. Sorted, every scheduler must give the same bits.
class OrderedDispatcher : public btCollisionDispatcherMt {
public:
    using btCollisionDispatcherMt::btCollisionDispatcherMt;

    void dispatchAllCollisionPairs(btOverlappingPairCache* pairs, const btDispatcherInfo& info,
                                   btDispatcher* dispatcher) override {
        const int old = getNumManifolds();
        btCollisionDispatcherMt::dispatchAllCollisionPairs(pairs, info, dispatcher);
        btPersistentManifold** all = getInternalManifoldPointer();
        std::ranges::sort(all + old, all + getNumManifolds(), {}, [](const btPersistentManifold* each) {
            return std::pair(each->getBody0()->getWorldArrayIndex(), each->getBody1()->getWorldArrayIndex());
        });
        for (int index = old; index < getNumManifolds(); ++index) all[index]->m_index1a = index;
    }
};

btDefaultCollisionConstructionInfo LargePools() {
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = 16384;
    info.m_defaultMaxCollisionAlgorithmPoolSize = 16384;
    return info;
}

}  // namespace

Scene::Scene(Layout layout)
    : m_configuration(LargePools()),
      m_dispatcher(std::make_unique<OrderedDispatcher>(&m_configuration)),
      m_solvers(btGetTaskScheduler()->getNumThreads()),
      m_world(m_dispatcher.get(), &m_broadphase, &m_solvers, &m_largeIslandSolver, &m_configuration) {
    Add(m_ground, 0, {0, -1, 0});
    const bool isPyramid = layout == Layout::Pyramid;
    const btScalar spacing = isPyramid ? 1.2F : 3;
    for (int level = 0; level < (isPyramid ? 14 : 5); ++level) {
        const int side = isPyramid ? 14 - level : 14;
        const auto place = [&](int index) { return spacing * btScalar(2 * index - side) / 2; };
        for (int box = 0; box < side * side; ++box) {
            Add(m_box, 1, {place(box % side), btScalar(level) + 0.5F, place(box / side)});
        }
    }
}

void Scene::Add(btCollisionShape& shape, btScalar mass, const btVector3& position) {
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape);
    shape.calculateLocalInertia(mass, info.m_localInertia);
    info.m_startWorldTransform.setOrigin(position);
    btRigidBody& body = *m_bodies.emplace_back(std::make_unique<btRigidBody>(info));
    if (mass != 0) body.setActivationState(DISABLE_DEACTIVATION);
    m_world.addRigidBody(&body);
}

std::vector<btVector3> Scene::Positions() const {
    std::vector<btVector3> positions;
    positions.reserve(m_bodies.size());
    for (const auto& body : m_bodies) positions.push_back(body->getCenterOfMassPosition());
    return positions;
}

}  // namespace example
