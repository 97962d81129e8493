#include "runtime/backends/cpu/openmp/entry_points.h"

namespace ferry::backends::cpu {
namespace {

EntryPoints allEntryPoints() {
  EntryPoints all;
  for (auto list : {regionEntryPoints, spreadEntryPoints, loopEntryPoints, doacrossEntryPoints,
                    synchronizationEntryPoints, lockEntryPoints, taskEntryPoints,
                    taskReductionEntryPoints, allocatorEntryPoints, queryEntryPoints,
                    affinityEntryPoints, fortranEntryPoints, kernelLanguageEntryPoints})
    for (const EntryPoint& entry : list()) all.push_back(entry);
  return all;
}

}  // namespace

void* findEntryPoint(std::string_view name) {
  // Never destroyed: an exit handler may be the first to use an image.
  static const auto* all = new EntryPoints(allEntryPoints());
  for (const EntryPoint& entry : *all)
    if (entry.name == name) return entry.address;
  return nullptr;
}

}  // namespace ferry::backends::cpu
