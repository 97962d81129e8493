#include "compiler/driver/offload_entries.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/IR/Constants.h>

#include "abi/offload.h"

namespace ferry::driver {
namespace {

constexpr unsigned kFlags = 3, kAddress = 4, kName = 5, kData = 7;

uint64_t number(const llvm::Constant* value) {
  return llvm::cast<llvm::ConstantInt>(value)->getZExtValue();
}

}  // namespace

std::vector<OffloadEntry> OffloadEntry::allOf(llvm::Module& host) {
  std::vector<OffloadEntry> entries;
  for (llvm::GlobalVariable& variable : host.globals())
    if (variable.getSection() == "llvm_offload_entries") entries.emplace_back(variable);
  return entries;
}

void OffloadEntry::addFor(llvm::GlobalVariable& variable, const std::string& name) {
  llvm::Module& host = *variable.getParent();
  llvm::offloading::emitOffloadingEntry(
      host, llvm::object::OFK_OpenMP, &variable, name,
      host.getDataLayout().getTypeAllocSize(variable.getValueType()), /*Flags=*/0, /*Data=*/0);
}

llvm::GlobalVariable* OffloadEntry::target() const {
  return llvm::dyn_cast<llvm::GlobalVariable>(field(kAddress)->stripPointerCasts());
}

std::string OffloadEntry::name() const {
  llvm::StringRef text;
  llvm::getConstantStringInfo(field(kName), text);
  return text.str();
}

uint64_t OffloadEntry::requirements() const {
  return number(field(kFlags)) & abi::OffloadEntry::kRequires ? number(field(kData)) : 0;
}

void OffloadEntry::rename(const std::string& name) {
  llvm::Constant* text = llvm::ConstantDataArray::getString(variable_->getContext(), name);
  llvm::cast<llvm::GlobalVariable>(field(kName)->stripPointerCasts())->replaceInitializer(text);
  variable_->setName(".offloading.entry." + name);
}

void OffloadEntry::addRequirements(uint64_t bits) {
  setField(kData, llvm::ConstantInt::get(field(kData)->getType(), requirements() | bits));
}

llvm::Constant* OffloadEntry::field(unsigned index) const {
  return variable_->getInitializer()->getAggregateElement(index);
}

void OffloadEntry::setField(unsigned index, llvm::Constant* value) {
  auto* type = llvm::cast<llvm::StructType>(variable_->getValueType());
  std::vector<llvm::Constant*> fields(type->getNumElements());
  for (unsigned at = 0; at < fields.size(); at++) fields[at] = at == index ? value : field(at);
  variable_->setInitializer(llvm::ConstantStruct::get(type, fields));
}

}  // namespace ferry::driver
