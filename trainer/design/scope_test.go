package design_test

import (
	"strings"
	"testing"
)

// The scope is shared by all outputs, and one whose run failed has seven samples of these eight.
func TestScopeOfFewRunsGivesNoCountOfItsOwn(t *testing.T) {
	if d, _ := describe(t, runs(8, 2, unchanged)); strings.Contains(d.Scope, "8") ||
		!strings.Contains(d.Scope, "no bound") {
		t.Error(d.Scope)
	}
}
