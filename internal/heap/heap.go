// Package heap spares a short command dozens of garbage collections and thousands of page faults.
// That is global, so only a main package imports it.
//
// It imports next to nothing, and so is initialised before the libraries that allocate as they load.
package heap

// ballast is never touched, and so takes no memory. The collector lets garbage gather in proportion to it.
var ballast []byte

func init() {
	ballast = make([]byte, 40<<20)
	preferHugePages(64 << 20)
}
