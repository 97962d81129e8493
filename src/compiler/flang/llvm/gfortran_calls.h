#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Takes the host's IR, in which some procedures have the names of abi/gfortran.h and no definition,
// and makes each lead to the procedure that gfortran compiled.
void callGfortranProcedures(llvm::Module& host);

}  // namespace ferry::flang
