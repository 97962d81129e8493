// A variable of PTX can start out with the address only of one that comes before it. So the head of
// a circular list, or the description of a recursive Fortran type, gets that address when the image
// is loaded:
//
//   @head = { ptr @head }     -->     @head = { ptr null };  store ptr @head, ptr @head
#include "compiler/passes/gpu/memory/circular_variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>

namespace ferry::passes {
namespace {

class Cutter {
 public:
  explicit Cutter(llvm::Module& module) : module_(module), builder_(module.getContext()) {}

  void visit(llvm::GlobalVariable& variable) {
    if (!variable.hasInitializer() || !is_open_.try_emplace(&variable, true).second) return;
    std::vector<llvm::Value*> path = {builder_.getInt32(0)};
    variable.setInitializer(cut(variable, variable.getInitializer(), path));
    is_open_[&variable] = false;
  }

  llvm::Function* stores = nullptr;

 private:
  bool leadsBack(llvm::Constant* value) {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) {
      visit(*variable);
      return is_open_.lookup(variable);
    }
    return llvm::isa<llvm::ConstantExpr>(value) &&
           llvm::any_of(value->operands(), [&](llvm::Value* part) {
             return leadsBack(llvm::cast<llvm::Constant>(part));
           });
  }

  llvm::Constant* cut(llvm::GlobalVariable& variable, llvm::Constant* value,
                      std::vector<llvm::Value*>& path) {
    if (!llvm::isa<llvm::ConstantStruct, llvm::ConstantArray>(value)) {
      if (!leadsBack(value)) return value;
      storeLater(variable, value, path);
      return llvm::Constant::getNullValue(value->getType());
    }
    std::vector<llvm::Constant*> parts;
    for (unsigned index = 0; index < value->getNumOperands(); index++) {
      path.push_back(builder_.getInt32(index));
      parts.push_back(cut(variable, value->getAggregateElement(index), path));
      path.pop_back();
    }
    if (auto* array = llvm::dyn_cast<llvm::ArrayType>(value->getType()))
      return llvm::ConstantArray::get(array, parts);
    return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(value->getType()), parts);
  }

  void storeLater(llvm::GlobalVariable& variable, llvm::Constant* value,
                  llvm::ArrayRef<llvm::Value*> path) {
    if (!stores) {
      stores = llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), false),
                                      llvm::GlobalValue::InternalLinkage, "close_circles", module_);
      builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "entry", stores));
      builder_.SetInsertPoint(builder_.CreateRetVoid());
    }
    variable.setConstant(false);
    builder_.CreateStore(value, builder_.CreateGEP(variable.getValueType(), &variable, path));
  }

  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<llvm::GlobalVariable*, bool> is_open_;  // its initializer is being visited
};

}  // namespace

llvm::Function* breakCircularInitializers(llvm::Module& module) {
  Cutter cutter(module);
  for (llvm::GlobalVariable& variable : module.globals()) cutter.visit(variable);
  return cutter.stores;
}

}  // namespace ferry::passes
