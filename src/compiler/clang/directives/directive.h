// An OpenMP directive, cut into words and clauses before Clang's parser sees it.
#pragma once

#include "compiler/clang/directives/tokens.h"

namespace ferry::driver {

// A word of the directive's name counts as a clause without arguments.
struct Clause {
  clang::Token name;
  Tokens arguments;
  std::optional<std::pair<clang::Token, clang::Token>> parentheses;

  bool is(llvm::StringRef word) const { return wordOf(name) == word; }
  Tokens tokens() const;
};

// The arguments of a clause such as map(always, to: a, b).
struct ListClause {
  explicit ListClause(const Clause& clause);
  Tokens arguments(const Writer& write) const;

  std::vector<Tokens> modifiers, items;
};

struct Directive {
  // The tokens between `omp` and the end of the line.
  explicit Directive(TokenSpan tokens);

  // Whether its first words are these, however they are split by underscores and spaces.
  bool startsWith(llvm::StringRef words) const;
  bool has(llvm::StringRef word) const;
  // Whether it runs a region on a device, rather than only moving data.
  bool offloads() const;
  bool hasStatement() const;

  void add(TokenSpan more);
  // Takes out the clauses of this name, and returns them.
  Tokens remove(llvm::StringRef word);
  Tokens tokens() const;

  std::vector<Clause> clauses;
};

}  // namespace ferry::driver
