//go:build system

package kernel

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Each kind of processor must choose a micro-kernel whose instructions it has.
func TestSystemProcessors(t *testing.T) {
	for _, c := range []struct{ kernel, arch, emulator string }{
		{"NEON", "arm64", "qemu-aarch64"},
		{"AVX2", "amd64", "qemu-x86_64 -cpu Haswell"},
		{"Go", "amd64", "qemu-x86_64 -cpu Nehalem"},
	} {
		cmd := exec.CommandContext(t.Context(), "go", "test", "-short", "-v", "-exec", c.emulator, ".")
		cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+c.arch)
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "PASS: TestProducts/"+c.kernel) {
			t.Errorf("%s: %v\n%s", c.emulator, err, out)
		}
	}
}
