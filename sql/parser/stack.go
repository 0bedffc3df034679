package parser

/*
#include <pthread.h>
#include <stdint.h>
#include <sys/resource.h>

// smallest_stack is the least stack that a call into C may run on: the main thread's or a new thread's.
static size_t smallest_stack(void) {
	size_t size = SIZE_MAX;
#ifndef __APPLE__ // there, Go gives new threads as much as the main one
	pthread_attr_t attr;
	if (pthread_attr_init(&attr) == 0) {
		pthread_attr_getstacksize(&attr, &size);
		pthread_attr_destroy(&attr);
	}
#endif
	struct rlimit limit;
	if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < size) {
		size = limit.rlim_cur;
	}
	return size;
}
*/
import "C"

import "fmt"

const minStack = 2 << 20

// CheckStack fails if threads have too little stack to parse what Parse lets through.
// A server that ignored this could be killed by one statement.
func CheckStack() error {
	if size := uint64(C.smallest_stack()); size < minStack {
		return fmt.Errorf("threads have %d kB of stack and the SQL parser needs %d kB: raise it with ulimit -s, and build against glibc rather than musl",
			size>>10, minStack>>10)
	}
	return nil
}
