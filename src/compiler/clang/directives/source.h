// The source file that is being compiled, as the edits of directives see it.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/Frontend/CompilerInstance.h>

#include "compiler/clang/directives/directive.h"

namespace ferry::driver {

// The names of the structured bindings that are in scope, followed token by token. Clang cannot be
// asked: it reads the bodies of a class's functions long before it parses them.
class Bindings {
 public:
  void see(const clang::Token& token);
  // Hands over the names, which count as out of scope until they are put back.
  Tokens hide();
  void restore(TokenSpan names);

 private:
  struct Binding {
    clang::Token name;
    int depth;
    bool in_header;  // of a `for` or an `if`, so that it lasts for the statement that follows
    bool hidden = false;
  };
  enum class State { Outside, AfterAuto, InNames };

  std::vector<Binding> bindings_;
  std::vector<clang::tok::TokenKind> brackets_;
  State state_ = State::Outside;
};

class Source {
 public:
  explicit Source(clang::CompilerInstance& compiler) : compiler(compiler) {}

  // Reading ahead of the parser, which is to be given the same tokens again.
  clang::Token read();
  Tokens readRestOfDirective();
  Tokens readStatement();
  // Has the parser read these tokens next, and then any that were only looked at.
  void giveBack(Tokens tokens);

  // The variable or constant that the name stands for; null if that is not known yet.
  const clang::ValueDecl* valueCalled(const clang::Token& name) const;
  std::string uniqueName(llvm::StringRef purpose);

  clang::CompilerInstance& compiler;
  Bindings bindings;
  // The variables under `declare target`, by their unqualified names.
  std::multimap<llvm::StringRef, const clang::VarDecl*> device_variables;
  bool shares_memory = false;  // a `requires` directive says so

 private:
  const clang::Token& peek();
  bool take(clang::tok::TokenKind kind, Tokens& into);
  void takeBrackets(Tokens& into);
  void takeStatement(Tokens& into);
  void takeSimpleStatement(Tokens& into);

  std::optional<clang::Token> peeked_;
  int statements_being_read_ = 0;
  int names_ = 0;
};

}  // namespace ferry::driver
