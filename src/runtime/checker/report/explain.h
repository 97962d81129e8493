// The words for each fault: what happened, what led to it, and what to change.
#pragma once

#include "runtime/checker/memory/device_data.h"
#include "runtime/checker/memory/host_objects.h"
#include "runtime/checker/report/report.h"

namespace ferry::checker {

// `invalid` is the part of the access that has the shadow state `state`.
Report explainHostRead(const Access& access, Range invalid, uint8_t state, const Mapping& culprit);
Report explainDeviceRead(const Access& access, Range invalid, uint8_t state, const Block& block);

// Outside a block, or in one that was freed.
Report explainStrayAccess(const Access& access, const Block& block);
Report explainHostOnDevice(const Access& access, const Block& block);
Report explainOtherDevice(const Access& access, const Block& block, int device);
Report explainHostPointer(const Access& access, bool into_host_memory);
Report explainOverlongMap(const Origin& origin, Range mapped, const HostObject& object);
Report explainLeak(const Block& block);

// A report at a site, with nothing said yet.
Report reportAt(std::string_view kind, const Site& site);

struct Naming {
  std::string variable;  // "x"; may be empty
  std::string part;      // "x[3] (bytes 24 to 31)"
  std::optional<Note> origin;
  std::string list_item{};  // "x[0:n]", as a clause could name it; may be empty
  bool is_whole = false;    // the access is to all of a variable
};

// The best name for what a kernel, or the host, accessed.
Naming nameAccess(const Access& access);
Naming nameInOrigin(const Origin& origin, Range on_host, const Site& site);

}  // namespace ferry::checker
