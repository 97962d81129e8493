// Races between target tasks, and between them and the host.
//
// The children of one task form a graph, with their `depend` clauses as edges. The parent's own
// code, between the points where it spawns or waits, adds nodes too. Each node keeps a footprint,
// and two that nothing orders are compared once both are over, so the order in which they really
// ran does not matter.
#pragma once

#include <span>

#include "runtime/checker/memory/device_data.h"
#include "runtime/checker/races/footprint.h"
#include "runtime/checker/report/report.h"

namespace ferry::checker {

// libomp's kmp_depend_info.
struct Dependence {
  Address address;
  size_t bytes;
  uint8_t flags;
};

void spawnTask(Range task, bool is_target, std::span<const Dependence> dependences);
void waitForDependences(std::span<const Dependence> dependences);
void waitForAllTasks();

// Around the code of a task; null for a thread of a parallel region.
void beginTask(const void* task, Address frame);
void endTask();

// Around each directive. Returns where its copies and kernel are to be noted, if anywhere.
Footprint* beginDirective(const events::Directive& directive);
void endDirective();
// Copies out of a task's own private data are not noted.
bool isTaskPrivate(Address host);
// Remembers a variable's name for the report, which may come after it has been unmapped.
void nameInFootprint(Range on_host, Origin origin);
// A site that stands for the copies of the current directive.
const Site* directiveSite();

void noteHostAccess(const Access& access);

// A stale or unwritten value may be the effect of a race. While one is possible the report waits,
// and the race's takes its place.
void submitAfterRaces(Report report);

void finishTasks();

}  // namespace ferry::checker
