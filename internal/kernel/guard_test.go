package kernel

import (
	"os"
	"runtime"
	"syscall"
	"testing"
	"unsafe"
)

// guarded returns n values that end where an unreadable page begins, so that an access past their end is a crash.
func guarded(t *testing.T, n int) []float64 {
	if testing.Short() && runtime.GOARCH == "amd64" {
		return make([]float64, n) // QEMU, unlike a processor, reads the lanes that a mask leaves out
	}
	page := os.Getpagesize()
	end := roundUp(8*n, page)
	memory, err := syscall.Mmap(-1, 0, end+page, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		t.Cleanup(func() { _ = syscall.Munmap(memory) })
		err = syscall.Mprotect(memory[end:], syscall.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*float64)(unsafe.Pointer(&memory[end-8*n])), n)
}
