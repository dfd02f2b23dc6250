#pragma once

#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolverMt.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorldMt.h>
#include <btBulletDynamicsCommon.h>

#include <memory>
#include <vector>

namespace example {

enum class Layout {
    Pyramid,  // one island, whose solver runs hundreds of short loops in a step
    Towers,   // many islands, each solved by one thread
};

// About a thousand boxes that never sleep. It uses the task scheduler that was set when it was made.
class Scene {
public:
    explicit Scene(Layout layout);

    void Step() { m_world.stepSimulation(1.0F / 60, 0, 1.0F / 60); }
    [[nodiscard]] std::vector<btVector3> Positions() const;

private:
    void Add(btCollisionShape& shape, btScalar mass, const btVector3& position);

    btBoxShape m_box{{0.5F, 0.5F, 0.5F}};
    btBoxShape m_ground{{100, 1, 100}};
    std::vector<std::unique_ptr<btRigidBody>> m_bodies;
    btDefaultCollisionConfiguration m_configuration;
    std::unique_ptr<btDispatcher> m_dispatcher;
    btDbvtBroadphase m_broadphase;
    btConstraintSolverPoolMt m_solvers;
    btSequentialImpulseConstraintSolverMt m_largeIslandSolver;
    btDiscreteDynamicsWorldMt m_world;
};

}  // namespace example
