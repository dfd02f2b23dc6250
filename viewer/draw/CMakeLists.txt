chika_module(viewer_draw
    arrows.cpp charts.cpp graph.cpp lanes.cpp layout.cpp palette.cpp pick.cpp pointer.cpp ruler.cpp strips.cpp
    timeline.cpp tracks.cpp)
target_link_libraries(viewer_draw PUBLIC viewer_state)
