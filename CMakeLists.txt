cmake_minimum_required(VERSION 3.25)
project(ChikaJobs VERSION 1.0.0 DESCRIPTION "A game-engine job system and scheduling workbench" LANGUAGES CXX)

option(CHIKA_BUILD_BENCH "Build chikajobs-bench" ${PROJECT_IS_TOP_LEVEL})
option(CHIKA_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(CHIKA_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(CHIKA_WERROR "Build with -Wall -Wextra -Werror" OFF)
set(CHIKA_SANITIZE "" CACHE STRING "Sanitizers for every target, as -fsanitize takes them")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)
find_package(Threads REQUIRED)

if(CHIKA_BUILD_TESTS)
    enable_testing()
    find_package(GTest REQUIRED)
    include(GoogleTest)
endif()

add_subdirectory(lib/profiler)
add_subdirectory(lib/jobs)
if(CHIKA_BUILD_BENCH)
    add_subdirectory(app)
endif()
