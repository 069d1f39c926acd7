/*
 * All that a file of hooks on MPI needs. Each function is hooked under its MPI and its PMPI name,
 * and the outermost call counts. So Fortran's calls are seen, which go through either, and so are
 * those of a program that defines MPI's names for a tool of its own.
 */
#pragma once

#include "backends/mpi/exchanges.h"
#include "core/events/events.h"
#include "shim/hooks/hook.h"

extern const struct backend mpi_backend;

/* Says whether the call is to be followed. If so, message_call_end must come after it. */
bool mpi_hook_begin(struct call *call);

/* These hooks are passive: a message is no use of a GPU, and MPI's own GPU calls must be seen. */
#define MPI_HOOK(name, ...)                                                          \
    HOOK_HANDLER(int, followed_##name, __VA_ARGS__);                                 \
    HOOK_HANDLER(int, name, __VA_ARGS__)                                             \
    {                                                                                \
        if (!mpi_hook_begin(call))                                                   \
            return FORWARD(ARGUMENTS(__VA_ARGS__));                                  \
        int result = on_followed_##name(call, real, ARGUMENTS(__VA_ARGS__));         \
        message_call_end();                                                          \
        return result;                                                               \
    }                                                                                \
    HOOK_SYMBOL(mpi_backend, int, -1, MPI_##name, name, HOOK_PASSIVE, __VA_ARGS__);  \
    HOOK_SYMBOL(mpi_backend, int, -1, PMPI_##name, name, HOOK_PASSIVE, __VA_ARGS__); \
    HOOK_HANDLER(int, followed_##name, __VA_ARGS__)

/* Forwards a call that returns when its exchange is complete. */
#define FORWARD_EXCHANGE(description, status, ...) \
    __extension__({                                \
        struct exchange exchange = description;    \
        exchange_begin(call, &exchange, real);     \
        int result = FORWARD(__VA_ARGS__);         \
        if (result == MPI_DONE)                    \
            exchange_complete(&exchange, status);  \
        else                                       \
            exchange_abandon(&exchange, false);    \
        result;                                    \
    })

/* Hooks a call that starts an exchange, and returns a request for it. */
#define MPI_STARTING_HOOK(name, description, ...)              \
    MPI_HOOK(name, __VA_ARGS__, (void *, request))             \
    {                                                          \
        struct exchange exchange = description;                \
        exchange_begin(call, &exchange, real);                 \
        int result = FORWARD(ARGUMENTS(__VA_ARGS__), request); \
        if (result == MPI_DONE)                                \
            requests_add(request, &exchange, false);           \
        else                                                   \
            exchange_abandon(&exchange, false);                \
        return result;                                         \
    }
