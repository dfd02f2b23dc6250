chika_module(viewer_panels
    connect_dialog.cpp graph_panel.cpp inspector.cpp keys.cpp menus.cpp names_panel.cpp open_dialog.cpp
    playhead_panel.cpp scenario_panel.cpp screen.cpp start_screen.cpp summary_panel.cpp theme.cpp timeline_panel.cpp
    tips.cpp toolbar.cpp what_if_panel.cpp widgets.cpp words.cpp)
target_link_libraries(viewer_panels PUBLIC viewer_draw imgui::imgui)
