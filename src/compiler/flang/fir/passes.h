// The passes on HLFIR, in the order of lowered_source.cpp. Each has a file that says what Flang
// gets wrong, and a test in test/compiler/flang that fails once Flang no longer needs it.
#pragma once

#include "compiler/flang/fir/unit.h"

namespace ferry::flang {

void nameConcurrentReductions(Unit& unit);
void assignInitialisedLocals(Unit& unit);
void copyConcurrentTemporaries(Unit& unit);
void mapConcurrentScalars(Unit& unit);
void hoistTeamsOperands(Unit& unit);
void findSequentialCode(Unit& unit);
void copyLastValues(Unit& unit);
void lowerLinearVariables(Unit& unit);

void settleRegionVariables(Unit& unit);
void settleRegionPrivates(Unit& unit);
void warnOfLostReductions(Unit& unit);
void lowerWorkdistribute(Unit& unit);
void passArrayCounts(Unit& unit);
void widenCollapsedLoops(Unit& unit);
void copyLoopTemporaries(Unit& unit, bool is_checked);
void markSchedules(Unit& unit);
void keepBoundsInKernels(Unit& unit);

void simplifyMappedAssignments(Unit& unit);
void useOwnTypeDescriptions(Unit& unit);
void rebaseShiftedArrays(Unit& unit);
void simplifyPrivateArrays(Unit& unit);
void avoidArrayTemporaries(Unit& unit);
void dropUnreadSimdIndices(Unit& unit);

void lowerDeviceAddresses(Unit& unit);
void lowerDataDependences(Unit& unit);
void lowerMaps(Unit& unit);
void nameMaps(Unit& unit);
void markImpliedProcedures(Unit& unit);
void keepDeviceCode(Unit& unit);

void lowerArrayReductions(Unit& unit);
void startSequentialKernels(Unit& unit);
void keepIndicesNarrow(Unit& unit);
void markFixedDescriptors(Unit& unit);

}  // namespace ferry::flang
