// Reading FIR's types, such as !fir.ref<!fir.box<!fir.heap<!fir.array<?x?xf64>>>>, from their text.
#pragma once

#include <string>
#include <string_view>

namespace ferry::driver::fir {

// The T of !fir.ref<T>, !fir.box<T> and the like.
std::string pointee(std::string_view type);
// What a variable or an expression holds: the type inside all references and descriptors.
std::string valueType(std::string_view type);
std::string elementType(std::string_view type);
size_t rankOf(std::string_view type);

// An integer, real, complex or logical value.
bool isNumeric(std::string_view type);
// The address of an allocatable's or a pointer's descriptor.
bool isDescriptorReference(std::string_view type);

inline std::string referenceTo(const std::string& type) { return "!fir.ref<" + type + ">"; }

}  // namespace ferry::driver::fir
