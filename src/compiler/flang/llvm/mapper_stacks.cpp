#include "compiler/flang/llvm/mapper_stacks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/common/locals.h"

namespace ferry::flang {

void repairMapperStacks(llvm::Module& host) {
  for (llvm::Function& mapper : host)
    if (mapper.getName().starts_with(".omp_mapper."))
      passes::hoistLocals(llvm::instructions(mapper));
}

}  // namespace ferry::flang
