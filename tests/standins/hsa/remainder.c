/* The rest of what the HIP runtimes import. This file includes no HSA header, to spare the
 * parameters. */
#include <stdio.h>

#define NOTHING_TO_DO(name) \
    int hsa_##name(void)    \
    {                       \
        return 0;           \
    }

#define MISSING(name)                                             \
    int hsa_##name(void)                                          \
    {                                                             \
        fputs("the HSA stand-in has no hsa_" #name "\n", stderr); \
        return 0x1000;                                            \
    }

NOTHING_TO_DO(amd_agents_allow_access)
NOTHING_TO_DO(amd_ipc_memory_create)
NOTHING_TO_DO(amd_memory_unlock)
NOTHING_TO_DO(amd_profiling_async_copy_enable)
NOTHING_TO_DO(amd_profiling_set_profiler_enabled)
NOTHING_TO_DO(amd_queue_cu_set_mask)
NOTHING_TO_DO(amd_queue_set_priority)
NOTHING_TO_DO(amd_vmem_set_access)
NOTHING_TO_DO(code_object_reader_destroy)
NOTHING_TO_DO(executable_destroy)
NOTHING_TO_DO(executable_freeze)
NOTHING_TO_DO(executable_iterate_symbols)
NOTHING_TO_DO(ext_image_destroy)
NOTHING_TO_DO(ext_image_export)
NOTHING_TO_DO(ext_image_import)
NOTHING_TO_DO(ext_sampler_destroy)
NOTHING_TO_DO(shut_down)
NOTHING_TO_DO(signal_destroy)

MISSING(agent_extension_supported)
MISSING(amd_coherency_set_type)
MISSING(amd_image_create)
MISSING(amd_interop_map_buffer)
MISSING(amd_interop_unmap_buffer)
MISSING(amd_signal_value_pointer)
MISSING(amd_svm_attributes_get)
MISSING(amd_svm_attributes_set)
MISSING(amd_svm_prefetch_async)
MISSING(amd_vmem_export_shareable_handle)
MISSING(amd_vmem_get_access)
MISSING(amd_vmem_import_shareable_handle)
MISSING(executable_agent_global_variable_define)
MISSING(ext_image_create_with_layout)
MISSING(memory_deregister)
MISSING(memory_register)
MISSING(system_extension_supported)
