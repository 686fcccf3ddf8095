#include <tare/tare.hpp>

extern "C" [[gnu::visibility("default")]] void plugin_work() { TARE_RANGE("in the plug-in"); }
