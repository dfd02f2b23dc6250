find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(support)
add_subdirectory(scenario)
add_subdirectory(results)
add_subdirectory(check)
