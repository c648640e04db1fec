package heap

import (
	"runtime"
	"syscall"
)

// preferHugePages asks for them in so many bytes, which it then frees for the next allocations. Many distributions
// give huge pages only to those who ask, and the runtime does not.
func preferHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
