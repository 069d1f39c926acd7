/* Prints what the loader tells a program, which must be the same with and without spacesan. */
#include <dlfcn.h>
#include <stdio.h>

static void look_up(const char *title, void *handle, const char *name)
{
    void *found = dlsym(handle, name);
    printf("%s %s: %s, %s\n", title, name, found ? "found" : "absent",
           dlerror() ? "error" : "no error");
}

int main(int argc, char **argv)
{
    look_up("default", RTLD_DEFAULT, "cuMemAlloc_v2");
    look_up("next", RTLD_NEXT, "cuMemAlloc_v2");
    look_up("program", dlopen(NULL, RTLD_NOW), "cuMemAlloc_v2");
    look_up("libc", dlopen("libc.so.6", RTLD_NOW), "cuMemAlloc_v2");
    look_up("next", RTLD_NEXT, "puts");
    look_up("default", RTLD_DEFAULT, "nothing_of_this_name");

    /* The plug-in links the driver, which stays outside the global scope. */
    void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    look_up("default", RTLD_DEFAULT, "cuMemAlloc_v2");
    look_up("plug-in", plugin, "cuMemAlloc_v2");
    look_up("plug-in", plugin, "hipMalloc"); /* which only spacesan defines */
    void (*run)(void) = dlsym(plugin, "plugin_run");
    run();
    return dlclose(plugin);
}
