#include "compiler/passes/gpu/shapes/narrow_divisions.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {
namespace {

void narrow(llvm::BinaryOperator& division) {
  llvm::IRBuilder<> builder(&division);
  llvm::Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
  llvm::Instruction::BinaryOps opcode = division.getOpcode();
  bool is_signed = opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
  llvm::CallInst* quotient = callRuntime(builder, "__ferry_divide_index", division.getType(),
                                         {dividend, divisor, builder.getInt32(is_signed)});
  quotient->setDoesNotAccessMemory();
  quotient->addFnAttr(llvm::Attribute::WillReturn);
  bool remainder = opcode == llvm::Instruction::SRem || opcode == llvm::Instruction::URem;
  replaceAndErase(division, remainder
                                ? builder.CreateSub(dividend, builder.CreateMul(quotient, divisor))
                                : quotient);
}

}  // namespace

void narrowDivisions(llvm::Value& index) {
  if (!index.getType()->isIntegerTy(64) || llvm::isa<llvm::Constant>(index)) return;
  llvm::SetVector<llvm::Value*> parts;
  parts.insert(&index);
  for (size_t next = 0; next < parts.size(); next++)
    for (llvm::User* user : parts[next]->users())
      if (auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(user))
        if (operation->getOperand(0) == parts[next] &&
            (operation->isIntDivRem() || operation->getOpcode() == llvm::Instruction::Sub))
          parts.insert(operation);
  // LLVM multiplies in place of dividing by a constant.
  for (llvm::Value* part : parts)
    if (auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(part))
      if (operation->isIntDivRem() && !llvm::isa<llvm::Constant>(operation->getOperand(1)))
        narrow(*operation);
}

}  // namespace ferry::passes
