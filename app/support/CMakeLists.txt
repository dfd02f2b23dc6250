chika_module(bench_support
    duration.cpp files.cpp json.cpp json_parse.cpp json_writer.cpp name_pattern.cpp parameter.cpp text.cpp
    platform/interrupt.cpp platform/process.cpp platform/temporary.cpp)
target_link_libraries(bench_support PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
