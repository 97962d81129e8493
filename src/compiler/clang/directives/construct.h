// A directive that is being edited, with the statement that it governs. An edit changes the
// clauses, and may add code. All of it then goes to the parser as one block:
//
//   { BEFORE  #pragma omp DIRECTIVE  STATEMENT  AFTER }
#pragma once

#include "compiler/clang/directives/source.h"

namespace ferry::driver {

class Construct {
 public:
  enum class Place { Alone, InMetadirective };

  Construct(Source& source, TokenSpan tokens, clang::SourceLocation where, Place place);

  // A variant of a metadirective is only a directive: no code can go with it.
  bool canAddCode() const { return place_ == Place::Alone; }
  // Later calls nest inside earlier ones.
  void surround(TokenSpan before, TokenSpan after = {});
  // Declares a variable ahead of the directive, and returns its name.
  Tokens declare(llvm::StringRef type, llvm::StringRef purpose, TokenSpan value);
  // Empty for a directive that has none. It is read when it is first asked for.
  Tokens& statement();
  void setStatement(Tokens statement) { statement_ = std::move(statement); }
  // Leaves only the statement.
  void dropDirective();
  void reject(const clang::Token& at, const std::string& message) const;
  unsigned version() const { return source.compiler.getLangOpts().OpenMP; }

  // `first` and `last` are the tokens that delimit a directive.
  Tokens tokens(const clang::Token& first, const clang::Token& last);

  Source& source;
  Directive directive;
  Writer write;
  Tokens inner_directives;  // between the directive and its statement

 private:
  Place place_;
  bool has_statement_;
  bool dropped_ = false;
  Tokens before_, after_;
  std::optional<Tokens> statement_;
};

}  // namespace ferry::driver
