chika_module(bench_support duration.cpp files.cpp json.cpp json_parse.cpp json_writer.cpp parameter.cpp text.cpp)
target_link_libraries(bench_support PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
