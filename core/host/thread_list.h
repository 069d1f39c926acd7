/* Lists the live threads of the process, and stops them to read their registers. */
#pragma once

#include "core/host/address_space.h"
#include "core/host/scratch.h"

#include <sys/user.h>

struct thread {
    struct thread *next;
    long id;
    uintptr_t pointer;       /* the thread pointer, next to which its thread-locals lie */
    uintptr_t stack_pointer; /* where its live stack begins; 0 unless it has stopped */
    struct {
        uintptr_t pc, sp, fp, link;
    } frame; /* the registers that unwinding starts from */
    uintptr_t registers[sizeof(struct user_regs_struct) / WORD];
    bool is_foreign; /* it runs none of the program's code, and is left alone */
    bool is_main, is_traced;
    int signal; /* that it was about to get when it stopped */
};

struct thread_list {
    struct scratch *scratch;
    long process;
    struct thread caller, *others;
    uintptr_t list_offset; /* from a thread pointer to that thread's list of robust mutexes */
    bool (*is_foreign)(const struct thread *thread);
    bool was_refused; /* the system did not let a thread be traced */
};

/* A list of just the calling thread. */
struct thread_list thread_list_begin(struct scratch *scratch,
                                     bool (*is_foreign)(const struct thread *));
/* Adds the threads that are missing. False if the system does not list them. */
bool thread_list_update(struct thread_list *list);
/* Whether any thread but the caller may run the program's code. */
bool thread_list_has_others(const struct thread_list *list);
/* Stops those that are not foreign, as far as it can. These two are for a helper process. */
void thread_list_stop(struct thread_list *list);
void thread_list_resume(struct thread_list *list);
/* Where Yama lets only ancestors trace, this lets our helpers, in place of the program's choice. */
void thread_list_permit_tracing(void);
