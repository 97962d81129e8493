// Reading and writing source code as tokens, after macros have been expanded.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <string>
#include <vector>

namespace ferry::driver {

using Tokens = std::vector<clang::Token>;
using TokenSpan = llvm::ArrayRef<clang::Token>;

// The spelling of an identifier or a keyword; empty for any other token.
llvm::StringRef wordOf(const clang::Token& token);

// 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0.
int nesting(const clang::Token& token);

// The position of the bracket that closes the one at `open`; the size if none does.
size_t closingBracket(TokenSpan tokens, size_t open);

// The parts between those separators that are outside all brackets and `?:` operators.
std::vector<Tokens> splitAt(TokenSpan tokens, clang::tok::TokenKind separator);

// Whether the token at `at` is an identifier that stands alone, and not after `.`, `->` or `::`.
bool isPlainName(TokenSpan tokens, size_t at);
bool mentions(TokenSpan tokens, const clang::Token& name);

// An item of a clause, such as `s.rows[i][0:n]`, cut before the subscripts that it ends with.
struct Item {
  explicit Item(TokenSpan tokens);

  Tokens base;
  std::vector<Tokens> subscripts;  // without their brackets
};

// The inside of a subscript, which is an index or a section. What it leaves out is empty.
struct Subscript {
  explicit Subscript(TokenSpan tokens);

  Tokens first, length, stride;
  bool is_section = false;
};

// Makes tokens that seem to come from a macro at one place of the user's source.
class Writer {
 public:
  Writer(clang::Preprocessor& lexer, clang::SourceLocation where) : lexer_(lexer), where_(where) {}

  // $0 to $9 in the text stand for the parts. A directive is written between two @ signs.
  Tokens operator()(llvm::StringRef text, llvm::ArrayRef<TokenSpan> parts = {}) const;
  Tokens joined(llvm::ArrayRef<Tokens> parts, llvm::StringRef separator = ",") const;
  // The item's base and its first `count` subscripts.
  Tokens prefixOf(const Item& item, size_t count) const;
  std::string spelling(TokenSpan tokens) const;

 private:
  clang::Token delimiter(clang::tok::TokenKind kind) const;

  clang::Preprocessor& lexer_;
  clang::SourceLocation where_;
};

}  // namespace ferry::driver
