// An OMPT tool that prints the callbacks and trace records that it gets. EMI=1 picks the EMI forms,
// and UNTRACED=1 asks for no records.
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ompt_function_lookup_t device_lookup;
static ompt_device_t* traced;
static int emi;
static uint64_t next_id = 1000;

#define DEVICE_ENTRY(name) ((name##_t)device_lookup(#name))

static void request(int device, ompt_buffer_t** buffer, size_t* bytes) {
  *bytes = 3 * sizeof(ompt_record_ompt_t) + 1;  // small, so that several are needed
  *buffer = malloc(*bytes);
}

static void print_record(const ompt_record_ompt_t* record) {
  uint64_t now = DEVICE_ENTRY(ompt_get_device_time)(traced);
  printf("record thread=%d timed=%d target=%d ", (int)record->thread_id,
         record->time > 0 && record->time <= now, (int)record->target_id);
  if (record->type == (emi ? ompt_callback_target_emi : ompt_callback_target))
    printf("region kind=%d endpoint=%d\n", record->record.target.kind,
           record->record.target.endpoint);
  if (record->type == (emi ? ompt_callback_target_data_op_emi : ompt_callback_target_data_op))
    printf("data op=%d type=%d bytes=%zu\n", (int)record->record.target_data_op.host_op_id,
           record->record.target_data_op.optype, record->record.target_data_op.bytes);
  if (record->type == (emi ? ompt_callback_target_submit_emi : ompt_callback_target_submit))
    printf("kernel op=%d lasted=%d\n", (int)record->record.target_kernel.host_op_id,
           record->record.target_kernel.end_time > record->time);
}

static void complete(int device, ompt_buffer_t* buffer, size_t bytes, ompt_buffer_cursor_t cursor,
                     int owned) {
  do print_record(DEVICE_ENTRY(ompt_get_record_ompt)(buffer, cursor));
  while (DEVICE_ENTRY(ompt_advance_buffer_cursor)(traced, buffer, bytes, cursor, &cursor));
  if (owned) free(buffer);
}

static void on_initialize(int number, const char* type, ompt_device_t* device,
                          ompt_function_lookup_t lookup, const char* documentation) {
  printf("initialize device=%d\n", number);
  if (getenv("UNTRACED")) return;
  device_lookup = lookup;
  traced = device;
  ompt_set_trace_ompt_t enable = DEVICE_ENTRY(ompt_set_trace_ompt);
  enable(device, 1, emi ? ompt_callback_target_emi : 0);
  if (emi) enable(device, 1, ompt_callback_target_data_op_emi);
  if (emi) enable(device, 1, ompt_callback_target_submit_emi);
  DEVICE_ENTRY(ompt_start_trace)(device, request, complete);
}

static void on_finalize(int number) { printf("finalize device=%d\n", number); }

static void on_load(int number, const char* file, int64_t offset, void* address_in_file,
                    size_t bytes, void* host, void* device, uint64_t module) {
  printf("load device=%d elf=%d\n", number, bytes > 4 && memcmp(host, "\177ELF", 4) == 0);
}

static void on_unload(int number, uint64_t module) { printf("unload device=%d\n", number); }

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t* task, ompt_id_t id, const void* caller) {
  task->value = 7;
  printf("target kind=%d endpoint=%d id=%d caller=%d\n", kind, endpoint, (int)id, caller != NULL);
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                          ompt_data_t* task, ompt_data_t* target_task, ompt_data_t* target,
                          const void* caller) {
  if (endpoint == ompt_scope_begin) target->value = next_id++;
  on_target(kind, endpoint, device, task, target->value, caller);
}

static void on_data(ompt_id_t target, ompt_id_t operation, ompt_target_data_op_t type, void* from,
                    int from_device, void* to, int to_device, size_t bytes, const void* caller) {
  printf("data target=%d op=%d type=%d from=%d to=%d bytes=%zu\n", (int)target, (int)operation,
         type, from_device, to_device, bytes);
}

static void on_data_emi(ompt_scope_endpoint_t endpoint, ompt_data_t* target_task,
                        ompt_data_t* target, ompt_id_t* operation, ompt_target_data_op_t type,
                        void* from, int from_device, void* to, int to_device, size_t bytes,
                        const void* caller) {
  if (endpoint == ompt_scope_begin) {
    *operation = next_id++;
    return;
  }
  on_data(target->value, *operation, type, from, from_device, to, to_device, bytes, caller);
  if (type == ompt_target_data_transfer_from_device)
    printf("arrived %g\n", ((double*)to)[bytes / sizeof(double) - 1]);
}

static void on_submit(ompt_id_t target, ompt_id_t operation, unsigned teams) {
  printf("submit target=%d op=%d\n", (int)target, (int)operation);
}

static void on_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t* target, ompt_id_t* operation,
                          unsigned teams) {
  if (endpoint == ompt_scope_begin) on_submit(target->value, *operation = next_id++, teams);
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t* data) {
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  printf("devices=%d\n", ((ompt_get_num_devices_t)lookup("ompt_get_num_devices"))());
  emi = getenv("EMI") != NULL;
  set(ompt_callback_device_initialize, (ompt_callback_t)on_initialize);
  set(ompt_callback_device_finalize, (ompt_callback_t)on_finalize);
  set(ompt_callback_device_load, (ompt_callback_t)on_load);
  set(ompt_callback_device_unload, (ompt_callback_t)on_unload);
  if (emi) {
    set(ompt_callback_target_emi, (ompt_callback_t)on_target_emi);
    set(ompt_callback_target_data_op_emi, (ompt_callback_t)on_data_emi);
    set(ompt_callback_target_submit_emi, (ompt_callback_t)on_submit_emi);
  } else {
    set(ompt_callback_target, (ompt_callback_t)on_target);
    set(ompt_callback_target_data_op, (ompt_callback_t)on_data);
    set(ompt_callback_target_submit, (ompt_callback_t)on_submit);
  }
  return 1;
}

static void finalize(ompt_data_t* data) { puts("tool ends"); }

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t result = {initialize, finalize, {0}};
  return &result;
}
