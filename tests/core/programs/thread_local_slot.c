/* Loaded late, so each thread gets this variable from malloc. */
static _Thread_local void *slots[1000];

void **thread_local_slot(void)
{
    return &slots[999];
}
