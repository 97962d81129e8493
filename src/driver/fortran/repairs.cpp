#include "driver/fortran/repairs.h"

#include "driver/fortran/bitcode_file.h"
#include "driver/fortran/fixed_descriptors.h"
#include "driver/fortran/lost_values.h"
#include "driver/fortran/repairs/absent_arrays.h"
#include "driver/fortran/repairs/absent_scalars.h"
#include "driver/fortran/repairs/amd_address_spaces.h"
#include "driver/fortran/repairs/array_reductions.h"
#include "driver/fortran/repairs/array_sizes.h"
#include "driver/fortran/repairs/array_temporaries.h"
#include "driver/fortran/repairs/character_scalars.h"
#include "driver/fortran/repairs/combined_schedules.h"
#include "driver/fortran/repairs/complex_atomics.h"
#include "driver/fortran/repairs/complex_calls.h"
#include "driver/fortran/repairs/concurrent_scalars.h"
#include "driver/fortran/repairs/debug_file.h"
#include "driver/fortran/repairs/deferred_copies.h"
#include "driver/fortran/repairs/device_addresses.h"
#include "driver/fortran/repairs/firstprivate_maps.h"
#include "driver/fortran/repairs/launch_places.h"
#include "driver/fortran/repairs/line_tables.h"
#include "driver/fortran/repairs/mapped_assignments.h"
#include "driver/fortran/repairs/mapped_scalars.h"
#include "driver/fortran/repairs/mapper_stacks.h"
#include "driver/fortran/repairs/member_parameters.h"
#include "driver/fortran/repairs/needless_copies.h"
#include "driver/fortran/repairs/private_arrays.h"
#include "driver/fortran/repairs/private_types.h"
#include "driver/fortran/repairs/retarget.h"
#include "driver/fortran/repairs/section_offsets.h"
#include "driver/fortran/repairs/self_map_bits.h"
#include "driver/fortran/repairs/self_maps.h"
#include "driver/fortran/repairs/serial_teams.h"
#include "driver/fortran/repairs/shared_variables.h"
#include "driver/fortran/repairs/simd_indices.h"
#include "driver/fortran/repairs/source_names.h"
#include "driver/fortran/repairs/teams_reductions.h"
#include "driver/fortran/repairs/whole_variables.h"
#include "driver/fortran/workdistribute/workdistribute.h"

namespace ferry::driver {
namespace {

// These change what the host and a kernel must agree on, so both sides get them, in one order.
void repairRegions(const fir::Module& module, Side side, const FortranUnit& unit) {
  repairWholeVariables(module);
  repairMappedScalars(module);
  repairConcurrentScalars(module);
  repairCharacterScalars(module, unit.scan);
  lowerWorkdistribute(module, side, /*warn=*/side == Side::Host && !unit.quiet);
  passArrayCounts(module);
  repairAbsentArrays(module);
  repairAbsentScalars(module);
}

}  // namespace

void repairHostFir(const fir::Module& module, const FortranUnit& unit) {
  markSelfMaps(module, unit.scan);
  repairDeviceAddresses(module);
  repairRegions(module, Side::Host, unit);
  if (!unit.quiet) warnOfLostValues(module, unit.scan);
  repairSectionOffsets(module);
  dropFlatMappers(module);
  repairFirstprivateMaps(module);
  dropCombinedSchedules(module);
  repairSourceNames(module, unit.source);
}

void repairDeviceFir(const fir::Module& module, const FortranUnit& unit) {
  repairRegions(module, Side::Device, unit);
  simplifyMappedAssignments(module);
  repairPrivateTypes(module);
  simplifyPrivateArrays(module);
  avoidArrayTemporaries(module);
  dropUnreadSimdIndices(module);
  repairTypeDescriptions(module);
  repairSourceNames(module, unit.source);
}

void repairGpuFir(const fir::Module& module, const abi::Arch& gpu, const FortranUnit& unit) {
  retarget(module, gpu);
  repairArrayReductions(module, /*warn=*/!unit.quiet);
  markFixedDescriptors(module);
}

void repairHostBitcode(const std::filesystem::path& file, const FortranUnit& unit) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = readBitcode(file, context);
  repairDebugFile(*module, unit.source);
  repairLineTables(*module);
  repairLaunchPlaces(*module);
  repairMapperStacks(*module);
  repairSerialTeams(*module);
  repairTeamsReductions(*module);
  repairDeferredCopies(*module);
  repairMemberParameters(*module);
  if (hasSelfMapClause(unit.scan)) setSelfMapBits(*module);
  repairComplexAtomics(*module);
  writeBitcode(*module, file);
}

void repairDeviceBitcode(const std::filesystem::path& input, const std::filesystem::path& output,
                         const abi::Arch& arch, const FortranUnit& unit) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = readBitcode(input, context);
  repairDebugFile(*module, unit.source);
  repairLineTables(*module);
  labelFixedDescriptors(*module);
  repairSharedVariables(*module);
  repairComplexAtomics(*module);
  if (arch.isGpu()) repairComplexCalls(*module, arch.isa);
  if (arch.isa == abi::Isa::Amdgcn) {
    portToAmd(*module);
    if (!unit.scan.mentions("thread_limit")) useAmdTeamSize(*module);
  }
  writeBitcode(*module, output);
}

}  // namespace ferry::driver
