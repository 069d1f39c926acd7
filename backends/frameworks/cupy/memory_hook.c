/*
 * Tells the core of each array in CuPy's pools, through a MemoryHook.
 *
 * CuPy keeps its hooks for each thread, and an array may be made on one thread and freed on
 * another. So ours is not registered in the usual way. The pool's module asks the hooks' module for
 * them through two C functions, which Cython hands from one module to the other in capsules. Just
 * before the pool's module is loaded, we put functions of our own into those capsules. They add our
 * hook to the program's on every thread. A capsule's name spells its signature, so an unknown one
 * is noticed.
 */
#include "backends/common/annotations.h"
#include "backends/frameworks/python/c_api.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "shim/loader/offers.h"

#include <string.h>

static const struct pool pool = {.name = "CuPy", .holds_tensors = true, .lends_slack = true};
static const char api[] = "CuPy's allocator";

static struct python_api py;
static py_object *our_hooks; /* a dict with one entry */
static int (*real_has_hooks)(int skips_dispatch);
static py_object *(*real_get_hooks)(int skips_dispatch);
static intptr_t (*current_stream)(void);

static uintptr_t number_in(py_object *keywords, const char *name)
{
    py_object *value = keywords ? py.PyDict_GetItemString(keywords, name) : NULL;
    return value ? py.PyLong_AsUnsignedLongLongMask(value) : 0;
}

static py_object *do_nothing(py_object *self, py_object *arguments, py_object *keywords)
{
    (void)self, (void)arguments, (void)keywords;
    return py.Py_BuildValue("");
}

static void announce(struct suballocation made, int device)
{
    IN_ANNOTATION(api)
    {
        call.device = device;
        call.stream = made.stream;
        call.captured = capture_is_open();
        if (made.address)
            suballocation_made(&call, &made);
        else if (made.size)
            pool_ran_out(&call, &(struct shortage){.pool = &pool,
                                                   .place = place_of(SPACE_DEVICE, device),
                                                   .size = made.size});
    }
}

/* The address is 0 if the request has failed. The pool's rounding serves as a red zone. */
static py_object *after_malloc(py_object *self, py_object *arguments, py_object *keywords)
{
    struct suballocation made = {.pool = &pool,
                                 .address = number_in(keywords, "mem_ptr"),
                                 .size = number_in(keywords, "size"),
                                 .rounded = number_in(keywords, "mem_size")};
    made.padding = made.rounded > made.size ? made.rounded - made.size : 0;
    uintptr_t stream = made.address ? current_stream() : 0;
    made.stream = stream ? stream : STREAM_LEGACY;
    announce(made, (int)number_in(keywords, "device_id"));
    return do_nothing(self, arguments, keywords);
}

static py_object *before_free(py_object *self, py_object *arguments, py_object *keywords)
{
    uintptr_t address = number_in(keywords, "mem_ptr");
    IN_ANNOTATION(api)
    {
        suballocation_freed(&call, &pool, address);
    }
    return do_nothing(self, arguments, keywords);
}

static int has_hooks(int skips_dispatch)
{
    (void)skips_dispatch;
    return true;
}

static py_object *get_hooks(int skips_dispatch)
{
    if (!real_has_hooks(skips_dispatch)) {
        py.Py_IncRef(our_hooks);
        return our_hooks;
    }
    py_object *theirs = real_get_hooks(skips_dispatch);
    py_object *all = theirs ? py.PyDict_Copy(theirs) : NULL;
    py.Py_DecRef(theirs);
    if (all)
        py.PyDict_Update(all, our_hooks);
    return all;
}

/* The capsule of a module's C function, if its signature begins like this. Else NULL. */
static py_object *capsule_of(const char *module_name, const char *function, const char *signature)
{
    py_object *module = py.PyImport_ImportModule(module_name);
    py_object *table = module ? py.PyObject_GetAttrString(module, "__pyx_capi__") : NULL;
    py_object *capsule = table ? py.PyDict_GetItemString(table, function) : NULL;
    const char *name = capsule ? py.PyCapsule_GetName(capsule) : NULL;
    py.PyErr_Clear();
    py.Py_DecRef(table);
    py.Py_DecRef(module);
    return name && strncmp(name, signature, strlen(signature)) == 0 ? capsule : NULL;
}

static void *function_in(py_object *capsule)
{
    return py.PyCapsule_GetPointer(capsule, py.PyCapsule_GetName(capsule));
}

/* A module serves as the hook, since any object with these six functions will do. */
static py_object *make_hooks(void)
{
    static struct py_method methods[] = {
        {"alloc_preprocess", do_nothing, PY_TAKES_KEYWORDS},
        {"alloc_postprocess", do_nothing, PY_TAKES_KEYWORDS},
        {"malloc_preprocess", do_nothing, PY_TAKES_KEYWORDS},
        {"malloc_postprocess", after_malloc, PY_TAKES_KEYWORDS},
        {"free_preprocess", before_free, PY_TAKES_KEYWORDS},
        {"free_postprocess", do_nothing, PY_TAKES_KEYWORDS},
        {0},
    };
    py_object *hook = py.PyModule_New("spacesan");
    return hook && py.PyModule_AddFunctions(hook, methods) == 0
               ? py.Py_BuildValue("{sN}", "spacesan", hook)
               : NULL;
}

static bool install(void)
{
    py_object *has = capsule_of("cupy.cuda.memory_hook", "_has_memory_hooks", "int (int _");
    py_object *get = capsule_of("cupy.cuda.memory_hook", "get_memory_hooks", "PyObject *(int _");
    py_object *stream =
        capsule_of("cupy_backends.cuda.stream", "get_current_stream_ptr", "intptr_t (void)");
    if (!has || !get || !stream || !(our_hooks = make_hooks()))
        return false;
    real_has_hooks = function_in(has);
    real_get_hooks = function_in(get);
    current_stream = function_in(stream);
    py.PyCapsule_SetPointer(has, has_hooks);
    py.PyCapsule_SetPointer(get, get_hooks);
    return true;
}

/* Python looks this up to load cupy.cuda.memory, or any other module of that last name. */
ON_LOOK_UP(PyInit_memory)
{
    if (our_hooks || !options.tensors || !python_api_find(&py) || !py.PyGILState_Check() ||
        !py.PyDict_GetItemString(py.PyImport_GetModuleDict(), "cupy"))
        return;
    if (!install())
        tracking_notice("this release of CuPy is unknown, so only its pool's segments are checked, "
                        "not each array");
    py.PyErr_Clear();
}
