#include <stddef.h>

typedef struct arena arena;

// arena_open makes a new arena serve this thread's allocations, until arena_close.
// What was allocated from it stays readable, on any thread, until arena_drop.
arena *arena_open(void);
void arena_close(void);
void arena_drop(arena *);

// arena_held returns the bytes that an arena has from the system.
size_t arena_held(const arena *);

// These are the system's functions on a thread with no open arena.
void *arena_malloc(size_t);
void *arena_calloc(size_t, size_t);
void *arena_realloc(void *, size_t);
void arena_free(void *);

// arena_free_spare frees the chunks that dropped arenas have left for later ones.
void arena_free_spare(void);
