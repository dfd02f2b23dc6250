chika_module(viewer_panels
    inspector.cpp keys.cpp names_panel.cpp open_dialog.cpp playhead_panel.cpp screen.cpp summary_panel.cpp theme.cpp
    timeline_panel.cpp tips.cpp toolbar.cpp widgets.cpp words.cpp)
target_link_libraries(viewer_panels PUBLIC viewer_draw imgui::imgui)
