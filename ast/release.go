package ast

/*
#include "arena.h"
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void release_free_memory(void) { malloc_trim(0); }
#else
static void release_free_memory(void) {}
#endif
*/
import "C"

// ReleaseMemory gives back to the system what finished parses have freed. Without
// it glibc keeps, for every thread, as much as that thread's largest parse took.
func ReleaseMemory() {
	C.arena_free_spare()
	C.release_free_memory()
}
