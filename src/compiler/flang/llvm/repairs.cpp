#include "compiler/flang/llvm/repairs.h"

#include <llvm/IR/Module.h>

#include "abi/fortran_items.h"
#include "compiler/flang/arguments.h"
#include "compiler/flang/llvm/allocator_routines.h"
#include "compiler/flang/llvm/amd_address_spaces.h"
#include "compiler/flang/llvm/complex_atomics.h"
#include "compiler/flang/llvm/complex_calls.h"
#include "compiler/flang/llvm/fixed_descriptors.h"
#include "compiler/flang/llvm/gfortran_calls.h"
#include "compiler/flang/llvm/large_blocks.h"
#include "compiler/flang/llvm/launch_places.h"
#include "compiler/flang/llvm/line_tables.h"
#include "compiler/flang/llvm/mapper_stacks.h"
#include "compiler/flang/llvm/named_addresses.h"
#include "compiler/flang/llvm/schedules.h"
#include "compiler/flang/llvm/serial_teams.h"
#include "compiler/flang/llvm/shared_variables.h"
#include "compiler/flang/llvm/taskloop_copies.h"
#include "compiler/flang/llvm/teams_reductions.h"
#include "compiler/flang/llvm/traits.h"
#include "compiler/flang/llvm/type_descriptions.h"
#include "compiler/passes/fortran/undeclared_variables.h"
#include "compiler/passes/openmp/tasks.h"

namespace ferry::flang {
namespace {

// They do nothing on a GPU, and those from fir/loops/sequential_code.cpp would cost a kernel its
// shape.
void dropTaskYields(llvm::Module& gpu) {
  passes::openmp::eraseCalls(passes::openmp::callsOf(gpu, passes::Entry::Taskyield));
}

// fir/maps/steps.cpp has seen to that.
void sayTasksKeepDescriptors(llvm::Module& host) {
  for (auto task : passes::openmp::Task::in(host, passes::Entry::NewTargetTask))
    task.addFlag(abi::fortran::kTaskKeepsDescriptors);
}

// Beside a directive a call costs nothing, and a caller that took in hundreds of them would be slow
// to optimise.
void keepDirectivesOutOfLine(llvm::Module& host) {
  for (llvm::Function& entry : host)
    if (entry.getName().starts_with("__tgt_target_"))
      for (llvm::User* user : entry.users())
        if (llvm::Function* caller = llvm::cast<llvm::Instruction>(user)->getFunction();
            !caller->hasFnAttribute(llvm::Attribute::AlwaysInline))
          caller->addFnAttr(llvm::Attribute::NoInline);
}

}  // namespace

void repairHost(llvm::Module& host, const Facts& facts) {
  if (facts.requires_self_maps) host.addModuleFlag(llvm::Module::Max, kSelfMapsFlag, 1);
  resolveTraits(host, nullptr);
  defineAlignedMove(host);
  repairLineTables(host);
  keepDirectivesOutOfLine(host);
  sayTasksKeepDescriptors(host);
  registerTypeDescriptions(host);
  repairLaunchPlaces(host);
  repairMapperStacks(host);
  repairSerialTeams(host);
  repairTeamsReductions(host);
  applyHostSchedules(host);
  repairComplexAtomics(host);
  callGfortranProcedures(host);
}

void repairDevice(llvm::Module& device, const abi::Arch& arch, const Facts& facts) {
  resolveTraits(device, &arch);
  callAllocatorRoutinesOfC(device);
  defineAlignedMove(device);
  repairLineTables(device);
  applyDeviceSchedules(device, arch.isGpu());
  labelFixedDescriptors(device);
  for (llvm::GlobalVariable& variable : device.globals())
    if (variable.hasCommonLinkage() && !variable.getName().starts_with("."))
      variable.addAttribute(passes::kCommonBlock);
  exportTypeDescriptions(device);
  guardLargeBlocks(device, arch.isGpu());
  repairSharedVariables(device);
  nameAddresses(device);
  repairTaskloopCopies(device);
  repairComplexAtomics(device);
  if (arch.isGpu()) dropTaskYields(device);
  if (arch.isGpu()) repairComplexCalls(device, arch.isa);
  if (arch.isa == abi::Isa::Amdgcn) {
    portToAmd(device);
    if (!facts.has_thread_limit) useAmdTeamSize(device);
  }
}

}  // namespace ferry::flang
