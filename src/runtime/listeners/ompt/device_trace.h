// OMPT's buffered tracing of one device. A pointer to it is the tool's ompt_device_t.
#pragma once

#include <omp-tools.h>

#include <cstdint>
#include <mutex>

namespace ferry::listeners {

class DeviceTrace {
 public:
  DeviceTrace(int device, int processors) : device_(device), processors_(processors) {}

  // The tracing entry points, by name.
  static ompt_interface_fn_t lookup(const char* name);

  // Drops a record of a type that the tool has not asked for.
  void add(const ompt_record_ompt_t& record);
  void stop();
  bool started();

 private:
  ompt_set_result_t enable(bool enabled, unsigned type);
  void start(ompt_callback_buffer_request_t request, ompt_callback_buffer_complete_t complete);
  void pause(bool paused);
  void flush();

  const int device_;
  const int processors_;
  // Recursive, since a tool may call the tracing entry points from its buffer callbacks.
  std::recursive_mutex mutex_;
  uint64_t enabled_types_ = 0;
  bool paused_ = false;
  ompt_callback_buffer_request_t request_ = nullptr;
  ompt_callback_buffer_complete_t complete_ = nullptr;
  ompt_buffer_t* buffer_ = nullptr;
  size_t capacity_ = 0;
  size_t used_ = 0;
};

}  // namespace ferry::listeners
