/* Linked into a program of GCC's, this offers its own regions to the stand-in plugin as an image.
 */
extern void *__offload_func_table[], *__offload_funcs_end[];
void GOMP_offload_register_ver(unsigned version, const void *table, int type, const void *image);

__attribute__((constructor)) static void register_image(void)
{
    enum { VERSION_1 = 1 << 16, NVPTX = 5 };
    static void *table[4] = {__offload_func_table, __offload_funcs_end};
    GOMP_offload_register_ver(VERSION_1, table, NVPTX, table);
}
