// For edits that hand a part of a directive's work to directives of their own.
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {

Tokens shareDeviceClauses(Construct& construct) {
  const Writer& write = construct.write;
  Tokens shared;
  for (Clause& clause : construct.directive.clauses) {
    if (!clause.is("device") && !clause.is("if")) continue;
    std::vector<Tokens> parts = splitAt(clause.arguments, clang::tok::colon);
    if (clause.is("if") && parts.size() > 1 && !Directive(parts[0]).startsWith("target")) continue;
    parts.back() = clause.is("if") ? construct.declare("int", "if", write("!!($0)", {parts.back()}))
                                   : construct.declare("long", "device", parts.back());
    clause.arguments = write.joined(parts, ":");
    llvm::append_range(shared, write("$0($1)", {clause.name, parts.back()}));
  }
  return shared;
}

void waitForDependences(Construct& construct) {
  construct.directive.remove("nowait");
  if (Tokens dependences = construct.directive.remove("depend"); !dependences.empty())
    construct.surround(construct.write("@taskwait $0@", {dependences}));
}

}  // namespace ferry::driver
