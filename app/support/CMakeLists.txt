chika_module(bench_support
    duration.cpp files.cpp json.cpp json_parse.cpp json_writer.cpp name_pattern.cpp parameter.cpp text.cpp
    platform/process.cpp platform/temporary.cpp)
target_link_libraries(bench_support PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json chika::profiler chika::trace)

if(WIN32)
    set(system_sources platform/interrupt_windows.cpp platform/process_windows.cpp platform/system_windows.cpp)
    # windows.h defines macros with ordinary names, which would leak into the other files of a unity build.
    set_source_files_properties(${system_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    set(utf8_resource ${CMAKE_CURRENT_SOURCE_DIR}/platform/utf8.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
    target_sources(bench_support INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${utf8_resource}>)
    if(MSVC)
        target_compile_options(bench_support PUBLIC /utf-8)
    elseif(NOT BUILD_SHARED_LIBS)
        target_link_options(bench_support INTERFACE -static)
    endif()
else()
    set(system_sources platform/interrupt_linux.cpp platform/process_linux.cpp platform/system_linux.cpp)
endif()
target_sources(bench_support PRIVATE ${system_sources})
