/* Tells whether OpenMP's worker threads are all waiting for work. */
#pragma once

#include "core/host/thread_list.h"

/*
 * The stacks and registers of idle workers have only stale words of regions and tasks that are
 * over. A worker that could not be stopped or unwound counts as busy. Needs the lock, and the
 * threads must be stopped.
 */
bool workers_are_idle(const struct thread_list *threads);
