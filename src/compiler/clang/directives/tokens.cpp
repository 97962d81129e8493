#include "compiler/clang/directives/tokens.h"

namespace ferry::driver {

using namespace clang;

StringRef wordOf(const Token& token) {
  if (token.isAnnotation() || token.is(tok::eof) || !token.getIdentifierInfo()) return "";
  return token.getIdentifierInfo()->getName();
}

int nesting(const Token& token) {
  return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
         token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
}

size_t closingBracket(TokenSpan tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); at++) {
    depth += nesting(tokens[at]);
    if (depth == 0) return at;
  }
  return tokens.size();
}

std::vector<Tokens> splitAt(TokenSpan tokens, tok::TokenKind separator) {
  std::vector<Tokens> parts(1);
  int depth = 0, conditionals = 0;
  for (const Token& token : tokens) {
    depth += nesting(token);
    if (depth == 0 && conditionals == 0 && token.is(separator)) {
      parts.emplace_back();
      continue;
    }
    if (depth == 0 && token.is(tok::question)) conditionals++;
    if (depth == 0 && token.is(tok::colon) && conditionals > 0) conditionals--;
    parts.back().push_back(token);
  }
  return parts;
}

bool isPlainName(TokenSpan tokens, size_t at) {
  return tokens[at].is(tok::identifier) &&
         (at == 0 || !tokens[at - 1].isOneOf(tok::period, tok::arrow, tok::coloncolon));
}

bool mentions(TokenSpan tokens, const Token& name) {
  for (size_t at = 0; at < tokens.size(); at++)
    if (isPlainName(tokens, at) && wordOf(tokens[at]) == wordOf(name)) return true;
  return false;
}

Item::Item(TokenSpan tokens) {
  size_t base_size = 0;
  for (size_t at = 0; at < tokens.size();) {
    size_t last = nesting(tokens[at]) > 0 ? closingBracket(tokens, at) : at;
    if (tokens[at].is(tok::l_square) && last < tokens.size() && at > 0) {
      subscripts.push_back(tokens.slice(at + 1, last - at - 1));
    } else {
      subscripts.clear();
      base_size = last + 1;
    }
    at = last + 1;
  }
  base = tokens.take_front(base_size);
}

Subscript::Subscript(TokenSpan tokens) {
  std::vector<Tokens> parts = splitAt(tokens, tok::colon);
  is_section = parts.size() > 1;
  parts.resize(3);
  first = parts[0];
  length = parts[1];
  stride = parts[2];
}

Tokens Writer::operator()(StringRef text, ArrayRef<TokenSpan> parts) const {
  Tokens tokens;
  std::string buffer = text.str();
  const char* start = buffer.c_str();
  Lexer scanner(SourceLocation(), lexer_.getLangOpts(), start, start, start + buffer.size());
  bool in_directive = false;
  for (size_t at = 0; (at = buffer.find_first_not_of(' ', at)) != std::string::npos;) {
    if (buffer[at] == '$') {
      llvm::append_range(tokens, parts[buffer[at + 1] - '0']);
      at += 2;
    } else if (buffer[at] == '@') {
      in_directive = !in_directive;
      tokens.push_back(
          delimiter(in_directive ? tok::annot_pragma_openmp : tok::annot_pragma_openmp_end));
      at++;
    } else {
      Token scanned;
      scanner.seek(at, /*IsAtStartOfLine=*/false);
      scanner.LexFromRawLexer(scanned);
      Token& token = tokens.emplace_back();
      token.startToken();
      token.setKind(scanned.getKind());
      lexer_.CreateString(text.substr(at, scanned.getLength()), token, where_, where_);
      if (token.is(tok::raw_identifier)) lexer_.LookUpIdentifierInfo(token);
      at += scanned.getLength();
    }
  }
  return tokens;
}

Tokens Writer::joined(ArrayRef<Tokens> parts, StringRef separator) const {
  Tokens tokens;
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (index > 0) llvm::append_range(tokens, (*this)(separator));
    llvm::append_range(tokens, part);
  }
  return tokens;
}

Tokens Writer::prefixOf(const Item& item, size_t count) const {
  Tokens tokens = item.base;
  for (const Tokens& subscript : ArrayRef(item.subscripts).take_front(count))
    tokens = (*this)("$0[$1]", {tokens, subscript});
  return tokens;
}

std::string Writer::spelling(TokenSpan tokens) const {
  std::string text;
  for (const Token& token : tokens) text += (text.empty() ? "" : " ") + lexer_.getSpelling(token);
  return text;
}

Token Writer::delimiter(tok::TokenKind kind) const {
  Token token;
  token.startToken();
  token.setKind(kind);
  token.setLocation(where_);
  return token;
}

}  // namespace ferry::driver
