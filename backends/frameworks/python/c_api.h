/* The few functions of Python's stable interface that we call. All need the GIL. */
#pragma once

#include <stdbool.h>

typedef struct py_object py_object;

enum { PY_TAKES_KEYWORDS = 3 };

/* PyMethodDef */
struct py_method {
    const char *name;
    py_object *(*function)(py_object *self, py_object *arguments, py_object *keywords);
    int flags;
    const char *documentation;
};

/* result, name, parameters */
#define PYTHON_FUNCTIONS(X)                                           \
    X(int, PyGILState_Check, void)                                    \
    X(void, PyErr_Clear, void)                                        \
    X(void, Py_IncRef, py_object *)                                   \
    X(void, Py_DecRef, py_object *)                                   \
    X(py_object *, Py_BuildValue, const char *, ...)                  \
    X(py_object *, PyImport_GetModuleDict, void)                      \
    X(py_object *, PyImport_ImportModule, const char *)               \
    X(py_object *, PyModule_New, const char *)                        \
    X(int, PyModule_AddFunctions, py_object *, struct py_method *)    \
    X(py_object *, PyObject_GetAttrString, py_object *, const char *) \
    X(py_object *, PyDict_Copy, py_object *)                          \
    X(int, PyDict_Update, py_object *, py_object *)                   \
    X(py_object *, PyDict_GetItemString, py_object *, const char *)   \
    X(unsigned long long, PyLong_AsUnsignedLongLongMask, py_object *) \
    X(const char *, PyCapsule_GetName, py_object *)                   \
    X(void *, PyCapsule_GetPointer, py_object *, const char *)        \
    X(int, PyCapsule_SetPointer, py_object *, void *)

struct python_api {
#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
    PYTHON_FUNCTIONS(MEMBER)
#undef MEMBER
};

/* False if the process has no interpreter. */
bool python_api_find(struct python_api *api);
