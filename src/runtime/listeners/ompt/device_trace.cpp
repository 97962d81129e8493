// A buffer is an array of ompt_record_ompt_t, and a cursor is the address of one of them. Device
// time is in nanoseconds of the host's monotonic clock, to which the back ends convert theirs.
#include "runtime/listeners/ompt/device_trace.h"

#include <omp.h>

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "support/clock.h"

namespace ferry::listeners {
namespace {

constexpr size_t kRecordBytes = sizeof(ompt_record_ompt_t);

constexpr std::array<std::pair<ompt_callbacks_t, ompt_callbacks_t>, 3> kPlainAndEmi = {{
    {ompt_callback_target, ompt_callback_target_emi},
    {ompt_callback_target_data_op, ompt_callback_target_data_op_emi},
    {ompt_callback_target_submit, ompt_callback_target_submit_emi},
}};

uint64_t bit(unsigned type) { return uint64_t{1} << type; }

DeviceTrace& traceOf(ompt_device_t* device) { return *static_cast<DeviceTrace*>(device); }

int advanceCursor(ompt_device_t* /*device*/, ompt_buffer_t* buffer, size_t size,
                  ompt_buffer_cursor_t current, ompt_buffer_cursor_t* next) {
  if (current + 2 * kRecordBytes > reinterpret_cast<uintptr_t>(buffer) + size) return 0;
  *next = current + kRecordBytes;
  return 1;
}

ompt_record_ompt_t* recordAt(ompt_buffer_t* /*buffer*/, ompt_buffer_cursor_t current) {
  return reinterpret_cast<ompt_record_ompt_t*>(current);
}

ompt_record_t recordType(ompt_buffer_t* /*buffer*/, ompt_buffer_cursor_t current) {
  return current != 0 ? ompt_record_ompt : ompt_record_invalid;
}

ompt_device_time_t deviceTime(ompt_device_t* /*device*/) { return monotonicNanoseconds(); }

double translateTime(ompt_device_t* /*device*/, ompt_device_time_t time) {
  return omp_get_wtime() + static_cast<int64_t>(time - monotonicNanoseconds()) / 1e9;
}

// The parameter's type checks the function against the specification's.
template <typename Signature>
ompt_interface_fn_t entry(std::type_identity_t<Signature> function) {
  return reinterpret_cast<ompt_interface_fn_t>(function);
}

}  // namespace

ompt_interface_fn_t DeviceTrace::lookup(const char* name) {
  using Device = ompt_device_t*;
  const std::array<std::pair<std::string_view, ompt_interface_fn_t>, 12> entries = {{
      {"ompt_get_device_num_procs", entry<ompt_get_device_num_procs_t>(
                                        [](Device device) { return traceOf(device).processors_; })},
      {"ompt_get_device_time", entry<ompt_get_device_time_t>(deviceTime)},
      {"ompt_translate_time", entry<ompt_translate_time_t>(translateTime)},
      {"ompt_set_trace_ompt",
       entry<ompt_set_trace_ompt_t>([](Device device, unsigned enabled, unsigned type) {
         return traceOf(device).enable(enabled != 0, type);
       })},
      {"ompt_set_trace_native",
       entry<ompt_set_trace_native_t>([](Device, int, int) { return ompt_set_never; })},
      {"ompt_start_trace",
       entry<ompt_start_trace_t>([](Device device, auto request, auto complete) {
         if (!request || !complete) return 0;
         traceOf(device).start(request, complete);
         return 1;
       })},
      {"ompt_pause_trace", entry<ompt_pause_trace_t>([](Device device, int paused) {
         traceOf(device).pause(paused != 0);
         return 1;
       })},
      {"ompt_flush_trace", entry<ompt_flush_trace_t>([](Device device) {
         traceOf(device).flush();
         return 1;
       })},
      {"ompt_stop_trace", entry<ompt_stop_trace_t>([](Device device) {
         traceOf(device).stop();
         return 1;
       })},
      {"ompt_advance_buffer_cursor", entry<ompt_advance_buffer_cursor_t>(advanceCursor)},
      {"ompt_get_record_type", entry<ompt_get_record_type_t>(recordType)},
      {"ompt_get_record_ompt", entry<ompt_get_record_ompt_t>(recordAt)},
  }};
  for (auto [known, function] : entries)
    if (known == name) return function;
  return nullptr;
}

// Type 0 stands for all, which are then recorded in their plain form.
ompt_set_result_t DeviceTrace::enable(bool enabled, unsigned type) {
  uint64_t types = 0;
  for (auto [plain, emi] : kPlainAndEmi) {
    if (type == plain || type == 0) types |= bit(plain);
    if (type == emi || (type == 0 && !enabled)) types |= bit(emi);
  }
  if (types == 0) return ompt_set_never;
  std::scoped_lock lock(mutex_);
  enabled_types_ = enabled ? enabled_types_ | types : enabled_types_ & ~types;
  return ompt_set_always;
}

void DeviceTrace::start(ompt_callback_buffer_request_t request,
                        ompt_callback_buffer_complete_t complete) {
  std::scoped_lock lock(mutex_);
  flush();
  request_ = request;
  complete_ = complete;
  paused_ = false;
}

bool DeviceTrace::started() {
  std::scoped_lock lock(mutex_);
  return request_ != nullptr;
}

void DeviceTrace::pause(bool paused) {
  std::scoped_lock lock(mutex_);
  paused_ = paused;
}

void DeviceTrace::stop() {
  std::scoped_lock lock(mutex_);
  request_ = nullptr;
  flush();
}

void DeviceTrace::flush() {
  std::scoped_lock lock(mutex_);
  capacity_ = 0;
  if (ompt_buffer_t* buffer = std::exchange(buffer_, nullptr))
    complete_(device_, buffer, std::exchange(used_, 0), reinterpret_cast<uintptr_t>(buffer), 1);
}

void DeviceTrace::add(const ompt_record_ompt_t& record) {
  std::scoped_lock lock(mutex_);
  ompt_record_ompt_t typed = record;
  for (auto [plain, emi] : kPlainAndEmi)
    if (record.type == plain && (enabled_types_ & bit(emi))) typed.type = emi;
  if (!request_ || paused_ || !(enabled_types_ & bit(typed.type))) return;
  if (capacity_ - used_ < kRecordBytes) {
    flush();
    if (request_) request_(device_, &buffer_, &capacity_);
    // The specification lets a tool decline, and the record is then dropped.
    if (!buffer_ || capacity_ < kRecordBytes) return flush();
  }
  std::memcpy(static_cast<char*>(buffer_) + used_, &typed, kRecordBytes);
  used_ += kRecordBytes;
}

}  // namespace ferry::listeners
