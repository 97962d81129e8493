#include "abi/cpu_runtime.h"

#include "support/text.h"

namespace ferry::abi {
namespace {

constexpr std::string_view kEntryPoints =
    "__ferry_await_turn __ferry_begin_combine __ferry_device_function __ferry_end_combine "
    "__ferry_finish_ordered_share __ferry_host_address "
    "__ferry_fork_parallel __ferry_fork_teams __ferry_large_local __ferry_spread_parallel "
    "__ferry_spread_teams "
    "__ferry_barrier_skipped __ferry_exit __ferry_poll __ferry_post_fortran "
    "__ferry_keep_with_fiber __ferry_teams_fill_cores "
    "__ferry_team_memory __ferry_team_set_memory ompx_ballot_sync ompx_shfl_down_sync_d "
    "ompx_shfl_down_sync_f ompx_shfl_down_sync_i ompx_shfl_down_sync_l "
    "__kmpc_aligned_alloc __kmpc_alloc __kmpc_barrier __kmpc_cancel __kmpc_cancel_barrier "
    "__kmpc_cancellationpoint __kmpc_copyprivate __kmpc_critical __kmpc_critical_with_hint "
    "__kmpc_destroy_allocator __kmpc_dispatch_fini_4 __kmpc_dispatch_fini_4u "
    "__kmpc_dispatch_fini_8 __kmpc_dispatch_fini_8u __kmpc_dispatch_init_4 "
    "__kmpc_dispatch_init_4u __kmpc_dispatch_init_8 __kmpc_dispatch_init_8u "
    "__kmpc_dispatch_next_4 __kmpc_dispatch_next_4u __kmpc_dispatch_next_8 "
    "__kmpc_dispatch_next_8u __kmpc_doacross_fini __kmpc_doacross_init __kmpc_doacross_post "
    "__kmpc_doacross_wait __kmpc_end_critical __kmpc_end_ordered __kmpc_end_taskgroup "
    "__kmpc_error __kmpc_for_static_init_4 __kmpc_for_static_init_4u __kmpc_for_static_init_8 "
    "__kmpc_for_static_init_8u __kmpc_free __kmpc_init_allocator __kmpc_masked __kmpc_master "
    "__kmpc_omp_target_task_alloc __kmpc_omp_task __kmpc_omp_task_alloc __kmpc_omp_task_begin_if0 "
    "__kmpc_omp_task_complete_if0 __kmpc_omp_task_with_deps __kmpc_omp_taskwait "
    "__kmpc_omp_taskwait_deps_51 __kmpc_omp_taskyield __kmpc_omp_wait_deps __kmpc_ordered "
    "__kmpc_set_thread_limit __kmpc_single __kmpc_task_allow_completion_event "
    "__kmpc_task_reduction_get_th_data __kmpc_task_reduction_modifier_fini __kmpc_taskgroup "
    "__kmpc_taskloop __kmpc_taskloop_5 __kmpc_taskred_init __kmpc_taskred_modifier_init "
    "omp_aligned_alloc omp_aligned_calloc omp_alloc omp_calloc omp_destroy_allocator "
    "omp_destroy_lock omp_destroy_nest_lock omp_free omp_fulfill_event omp_get_active_level "
    "omp_get_ancestor_thread_num omp_get_cancellation omp_get_default_allocator "
    "omp_get_default_device omp_get_dynamic omp_get_level omp_get_max_active_levels "
    "omp_get_max_task_priority omp_get_max_teams omp_get_max_threads omp_get_nested "
    "omp_get_num_places omp_get_num_procs omp_get_num_teams omp_get_num_threads "
    "omp_get_partition_num_places omp_get_partition_place_nums omp_get_place_num "
    "omp_get_place_num_procs omp_get_place_proc_ids omp_get_proc_bind omp_get_schedule "
    "omp_get_supported_active_levels omp_get_team_num omp_get_team_size "
    "omp_get_teams_thread_limit omp_get_thread_limit omp_get_thread_num omp_get_wtick "
    "omp_get_wtime omp_in_explicit_task omp_in_final omp_in_parallel omp_init_allocator "
    "omp_init_lock omp_init_lock_with_hint omp_init_nest_lock omp_init_nest_lock_with_hint "
    "omp_realloc omp_set_default_allocator omp_set_default_device omp_set_dynamic omp_set_lock "
    "omp_set_max_active_levels omp_set_nest_lock omp_set_nested omp_set_num_teams "
    "omp_set_num_threads omp_set_schedule omp_set_teams_thread_limit omp_test_lock "
    "omp_test_nest_lock omp_unset_lock omp_unset_nest_lock ompc_capture_affinity "
    "ompc_display_affinity ompc_get_affinity_format ompc_set_affinity_format ";

}  // namespace

std::vector<std::string> cpuEntryPoints() { return split(kEntryPoints, ' '); }

}  // namespace ferry::abi
