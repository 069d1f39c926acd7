/* flang 19 calls these in each region, and only GPUs have a library with them. */
int __kmpc_target_init(void *kernel, void *launch)
{
    enum { RUN_THE_REGION = -1 };
    return RUN_THE_REGION;
}

void __kmpc_target_deinit(void)
{
}
