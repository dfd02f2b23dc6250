if(NOT TARGET bench_support)
    add_subdirectory(${PROJECT_SOURCE_DIR}/app/support support)
endif()
add_subdirectory(model)
add_subdirectory(state)
add_subdirectory(draw)
add_subdirectory(panels)
add_subdirectory(window)

chika_program(chikajobs-viewer main.cpp)
target_link_libraries(chikajobs-viewer PRIVATE viewer_window CLI11::CLI11)
target_compile_definitions(chikajobs-viewer PRIVATE CHIKA_VERSION="${PROJECT_VERSION}")

if(CHIKA_INSTALL)
    file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(chikajobs-viewer PROPERTIES
        INSTALL_RPATH "$ORIGIN/${installed_libraries}" INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS chikajobs-viewer)
endif()
