/* Runs a Lua 5.4 script, with a range for each call and a counter of the heap's size. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

#include <tare/tare.h>

static lua_State* main_thread;
static tare_name_t heap;
static int names;
static tare_checkpoint_t catchers[256]; /* Lua nests at most 220 calls of C functions. */
static unsigned catcher_count, event_count;
static lua_CFunction pcall, xpcall, load; /* These catch errors. */

/* Of the function on top of the stack: the name by which it is first called, or else its file and
 * line. A table with weak keys keeps it. */
static tare_name_t name_of(lua_State* lua, lua_Debug* call) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, names);
    lua_pushvalue(lua, -2);
    if (lua_rawget(lua, -2) == LUA_TNUMBER) {
        return (tare_name_t)lua_tointeger(lua, -1);
    }
    lua_getinfo(lua, "nS", call);
    const char* place = lua_pushfstring(lua, "%s:%d", call->short_src, call->linedefined);
    const char* file = *call->what == 'C' ? NULL : call->short_src;
    const tare_name_t name = tare_name_at(call->name ? call->name : place, file, call->linedefined);
    lua_pushvalue(lua, -4);
    lua_pushinteger(lua, name);
    lua_rawset(lua, -5);
    return name;
}

static void on_event(lua_State* lua, lua_Debug* call) {
    if (lua != main_thread) {
        return; /* A coroutine's time counts for the call that resumed it. */
    }
    lua_getinfo(lua, "f", call);
    const lua_CFunction called = lua_tocfunction(lua, -1);
    const int catches = called == pcall || called == xpcall || called == load;
    if (call->event == LUA_HOOKRET && catches) {
        tare_unwind(catchers[--catcher_count]); /* An error's longjmp calls no hook. */
    }
    if (call->event != LUA_HOOKCALL) {
        tare_pop(); /* A return, or a tail call, which takes its caller's place. */
    }
    if (call->event != LUA_HOOKRET) {
        tare_push(name_of(lua, call));
    }
    if (call->event != LUA_HOOKRET && catches) {
        catchers[catcher_count++] = tare_checkpoint();
    }
    if (event_count++ % 1024 == 0) {
        tare_counter(heap, 1024.0 * lua_gc(lua, LUA_GCCOUNT));
    }
}

int main(int argc, char** argv) {
    lua_State* lua = main_thread = luaL_newstate();
    luaL_openlibs(lua);
    heap = tare_name("heap bytes");
    (void)luaL_dostring(lua, "return pcall, xpcall, load, setmetatable({}, {__mode = 'k'})");
    names = luaL_ref(lua, LUA_REGISTRYINDEX);
    pcall = lua_tocfunction(lua, -3);
    xpcall = lua_tocfunction(lua, -2);
    load = lua_tocfunction(lua, -1);
    lua_sethook(lua, on_event, LUA_MASKCALL | LUA_MASKRET, 0);
    const tare_checkpoint_t start = tare_checkpoint();
    const int failed = luaL_dofile(lua, argc > 1 ? argv[1] : NULL);
    tare_unwind(start);
    if (failed) {
        fprintf(stderr, "%s\n", luaL_tolstring(lua, -1, NULL));
    }
    lua_close(lua);
    return failed;
}
