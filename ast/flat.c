// Parses, and copies the tree into an array, without calling back into Go.
// The tree-sitter functions are the copy that the Go binding links in. Its
// headers are not on the include path, so the few that are used are declared here.

#include "flat.h"
#include <setjmp.h>
#include <stdlib.h>

typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct {
  void *payload;
  const char *(*read)(void *, uint32_t, TSPoint, uint32_t *);
  int encoding;
  void *decode;
} TSInput;
typedef struct TSLexer {
  int32_t lookahead;
  uint16_t result_symbol;
  void (*advance)(struct TSLexer *, bool);
  void *mark_end, *get_column, *is_at_included_range_start;
  bool (*eof)(const struct TSLexer *);
} TSLexer;
typedef struct { void *payload; uint32_t current_byte_offset; bool has_error; } TSParseState;
typedef struct { void *payload; bool (*progress)(TSParseState *); } TSParseOptions;
typedef struct { TSNode node; uint32_t index; } TSQueryCapture;
typedef struct { uint32_t id; uint16_t pattern, count; const TSQueryCapture *captures; } TSQueryMatch;
typedef struct { void *payload; uint32_t current_byte_offset; } TSQueryCursorState;
typedef struct { void *payload; bool (*progress)(TSQueryCursorState *); } TSQueryCursorOptions;

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
bool ts_parser_set_included_ranges(void *, const TSRange *, uint32_t);
void *ts_parser_parse_with_options(void *, const void *, TSInput, TSParseOptions);
TSNode ts_tree_root_node(const void *);
uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_missing(TSNode);
bool ts_node_is_extra(TSNode);
bool ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
void *ts_query_cursor_new(void);
void ts_query_cursor_delete(void *);
void ts_query_cursor_set_match_limit(void *, uint32_t);
bool ts_query_cursor_did_exceed_match_limit(const void *);
void ts_query_cursor_exec_with_options(void *, const void *, TSNode, const TSQueryCursorOptions *);
bool ts_query_cursor_next_match(void *, TSQueryMatch *);

// The binding routes every allocation through Go, which slows parsing by half.
void flat_set_allocator(void) { ts_set_allocator(arena_malloc, arena_calloc, arena_realloc, arena_free); }

typedef struct {
  const char *text;
  uint32_t length;
  const int32_t *stop;
  const arena *memory;
  size_t most_bytes;
  bool overgrown, ended;
  void (*advance)(TSLexer *, bool); // the lexer's own
  uint32_t overruns;
  jmp_buf escape;
} source;

static __thread source *reading;

static bool must_end(source *s) {
  s->overgrown |= arena_held(s->memory) > s->most_bytes;
  return s->ended |= s->overgrown || __atomic_load_n(s->stop, __ATOMIC_RELAXED) != 0;
}

// The parser asks whether to stop only every hundred steps, and in each the lexer may
// run to the end of the text. So it gets the text in pieces, and none once it must end.
static const char *read_source(void *payload, uint32_t offset, TSPoint point, uint32_t *count) {
  enum { PIECE = 256 * 1024 };
  source *s = payload;
  *count = offset < s->length && !must_end(s) ? s->length - offset : 0;
  if (*count > PIECE) *count = PIECE;
  return *count ? s->text + offset : "";
}

static bool stopped(TSParseState *state) { return must_end(state->payload); }

// Some scanners read on at the end of the text until they see white space, as Kotlin's does
// in an annotation, and the parser never gets to ask whether to stop. One that keeps at it
// is shown a line end now and then. If that does not help, it is left when the parse must end.
static void advance_near_end(TSLexer *lexer, bool skip) {
  enum { PATIENCE = 1024 };
  source *s = reading;
  if (!lexer->eof(lexer)) {
    s->advance(lexer, skip);
    return;
  }
  lexer->lookahead = ++s->overruns % PATIENCE ? 0 : '\n';
  if (lexer->lookahead && must_end(s)) longjmp(s->escape, 1);
}

// This runs for every character, so all but a test and a jump is kept out of it.
static void advance_within(TSLexer *lexer, bool skip) {
  (lexer->lookahead == 0 || lexer->lookahead == '\n' ? advance_near_end : reading->advance)(lexer, skip);
}

// Everything of the parser's is in the arena, so leaving it halfway loses nothing.
static void *parse_until_end(void *parser, source *s) {
  TSLexer *lexer = parser; // its first member
  s->advance = lexer->advance;
  lexer->advance = advance_within;
  reading = s;
  if (setjmp(s->escape)) return NULL;
  return ts_parser_parse_with_options(parser, NULL, (TSInput){s, read_source, 0, NULL}, (TSParseOptions){s, stopped});
}

flat_parsed flat_parse(const void *language, const char *text, uint32_t length,
                       const TSRange *ranges, uint32_t range_count, const int32_t *stop, size_t most_bytes) {
  arena *memory = arena_open();
  source s = {text, length, stop, memory, most_bytes};
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  if (range_count) ts_parser_set_included_ranges(parser, ranges, range_count);
  void *tree = parse_until_end(parser, &s);
  ts_parser_delete(parser);
  arena_close();
  if (s.ended) tree = NULL;
  return (flat_parsed){tree, memory, tree ? ts_node_descendant_count(ts_tree_root_node(tree)) : 0, s.overgrown};
}

// flat_copy writes the nodes in preorder and returns their number, or 0 if they nest too deep.
uint32_t flat_copy(const void *tree, flat_node *out, uint32_t capacity, const uint16_t *kinds, uint16_t error_kind) {
  TSNode root = ts_tree_root_node(tree);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  bool broken = ts_node_has_error(root); // a missing node counts as an error
  int32_t count = 0, parent = -1, depth = 0;
  while ((uint32_t)count < capacity) {
    TSNode n = ts_tree_cursor_current_node(&cursor);
    uint16_t symbol = ts_node_symbol(n);
    bool error = symbol >= error_kind;
    out[count] = (flat_node){
        ts_node_start_byte(n), ts_node_end_byte(n), parent, count + 1,
        error ? error_kind : kinds[symbol], (uint8_t)ts_tree_cursor_current_field_id(&cursor),
        (ts_node_is_named(n) ? FLAT_NAMED : 0) | (broken && ts_node_is_missing(n) ? FLAT_MISSING : 0) |
            (ts_node_is_extra(n) ? FLAT_EXTRA : 0) | (error || (broken && ts_node_has_error(n)) ? FLAT_HAS_ERROR : 0)};
    count++;
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      parent = count - 1;
      if (++depth > FLAT_DEEPEST) {
        count = 0;
        break;
      }
      continue;
    }
    while (parent >= 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      depth--;
      out[parent].after = count;
      parent = out[parent].parent;
    }
    if (parent < 0) break;
  }
  ts_tree_cursor_delete(&cursor);
  return count;
}

static bool query_stopped(TSQueryCursorState *state) {
  return __atomic_load_n((const int32_t *)state->payload, __ATOMIC_RELAXED) != 0;
}

flat_matches flat_query(const void *query, const void *tree, const int32_t *stop) {
  enum { MOST_OPEN_MATCHES = 1024, MOST_WORDS = 1 << 24 };
  flat_matches out = {0};
  uint32_t capacity = 0;
  TSQueryCursorOptions options = {(void *)stop, query_stopped};
  void *cursor = ts_query_cursor_new();
  ts_query_cursor_set_match_limit(cursor, MOST_OPEN_MATCHES);
  ts_query_cursor_exec_with_options(cursor, query, ts_tree_root_node(tree), &options);
  for (TSQueryMatch m; !__atomic_load_n(stop, __ATOMIC_RELAXED) && ts_query_cursor_next_match(cursor, &m);) {
    uint32_t needed = out.count + 2 + 4 * m.count;
    if (needed > capacity) {
      uint32_t *grown = needed > MOST_WORDS ? NULL : realloc(out.words, (capacity = 2 * needed) * sizeof *grown);
      if ((out.overflowed = !grown)) break;
      out.words = grown;
    }
    out.words[out.count++] = m.pattern;
    out.words[out.count++] = m.count;
    for (const TSQueryCapture *c = m.captures; c < m.captures + m.count; c++) {
      out.words[out.count++] = c->index;
      out.words[out.count++] = ts_node_start_byte(c->node);
      out.words[out.count++] = ts_node_end_byte(c->node);
      out.words[out.count++] = ts_node_symbol(c->node);
    }
  }
  out.overflowed |= ts_query_cursor_did_exceed_match_limit(cursor);
  ts_query_cursor_delete(cursor);
  return out;
}
