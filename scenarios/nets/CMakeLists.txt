# Apart from the other scenarios, so that the sanitizers can build it without them.
add_library(tare_nets STATIC executor.cpp task_graph.cpp thread_pool.cpp)
target_link_libraries(tare_nets PUBLIC tare::tare Threads::Threads)
