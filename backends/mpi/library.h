/* Our own questions to Open MPI, or to MPICH and its kin. Neither's header is needed. */
#pragma once

#include "core/interface/backend.h"

#include <stdint.h>

/* A pointer in Open MPI. In MPICH it is an int, and the upper half of the word is undefined. */
typedef uintptr_t mpi_handle;

enum { MPI_DONE = 0, LARGEST_STATUS = 24 };

/* What the two binary interfaces do differently. */
struct mpi_abi {
    size_t handle_size, status_size;
    int no_process;
    const void *in_place, *no_status;
    mpi_handle no_type, no_communicator, byte_type;
};

/* mpi_abi and the functions below may be used only after mpi_is_known has returned true. */
extern struct mpi_abi mpi_abi;

bool mpi_is_known(void);
/* Whether the function is the library's own, and not a tool's in front of it. */
bool mpi_owns(const void *function);
/* Whether the library says that it cannot use the device memory of that back end. */
bool mpi_denies_memory_of(const struct backend *backend);

static inline mpi_handle mpi_clean(mpi_handle handle)
{
    return mpi_abi.handle_size < sizeof handle ? (uint32_t)handle : handle;
}

/* The handle at this index in an array of them. */
mpi_handle mpi_handle_at(const void *handles, size_t index);

struct mpi_type {
    int64_t size;          /* of its data; 0 if the type is not valid */
    int64_t extent;        /* from one element to the next */
    int64_t first, length; /* from its first byte of data to its last */
};
struct mpi_type mpi_type_of(mpi_handle type);

struct mpi_group {
    int rank, size; /* the size is 0 if the communicator is not valid */
    bool is_inter;
};
struct mpi_group mpi_group_of(mpi_handle communicator);

/* SIZE_MAX if the status does not say. */
size_t mpi_bytes_received(const void *status);
