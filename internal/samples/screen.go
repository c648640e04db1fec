package samples

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"example.com/surrogate-operator/internal/samples/table"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

func (r *reader) tooMany(failed, all int) bool {
	return failed == all || float64(failed) > r.MaxFailedShareOrDefault()*float64(all)
}

// screen keeps the rows that have every input and label, and that nothing else rules out.
// A test set may lie outside the declared distributions, but has only the runs of the target fidelity.
func (r *reader) screen() error {
	variables, ruledOut := slices.Concat(r.inputs, r.labels), r.cutRuns()
	for k, v := range variables {
		if (v.selector.role == manifest.RoleFidelity) != (r.model != nil) || v.selector.role == manifest.RoleGroup {
			continue
		}
		objection, origins := r.objection(v, k), sync.OnceValue(func() []manifest.Origin { return r.origins(v) })
		for row, run := range r.known {
			if cause := objection(run[k]); cause != "" && r.model != nil {
				ruledOut[row] = nil
			} else if cause != "" {
				ruledOut[row] = &manifest.BadFile{Origin: origins()[row], Cause: cause}
			}
		}
	}
	all, incomplete := r.rows, ""
	for row, run := range r.known {
		k := slices.IndexFunc(run, math.IsNaN)
		switch bad, out := ruledOut[row]; {
		case k >= 0 && incomplete == "":
			incomplete = fmt.Sprintf("%s, which has no %q", r.origins(variables[k])[row], variables[k].name)
		case k >= 0:
		case !out:
			r.kept = append(r.kept, row)
		case bad == nil:
			all--
		case r.skips():
			r.set.setAside(*bad)
		default:
			return table.Invalid("%s: %s; %d of the %d runs are like it", bad.Origin, bad.Cause, len(ruledOut), r.rows)
		}
	}
	switch left, aside, limit := all-len(r.kept), r.set.Data.SetAsideCount, r.MaxFailedShareOrDefault(); {
	case all == 0:
		return table.Invalid("fidelity: no run has %q in the column %q", r.Fidelity.Target, r.Fidelity.Column)
	case r.tooMany(left, all) && 2*aside > left:
		return table.Invalid("%s: %s. That makes %d of %d runs, too many to set aside (maxFailedShare is %g)",
			r.set.Data.SetAside[0].Origin, r.set.Data.SetAside[0].Cause, aside, all, limit)
	case r.tooMany(left, all):
		return table.Invalid("%d of %d rows are cut short or lack an input; the first is %s. Mend them, "+
			"or raise maxFailedShare (now %g)", left-aside, all, incomplete, limit)
	case left > aside:
		r.set.note("IncompleteRows", "Left out because they are cut short or lack an input: %s.",
			fmt.Sprintf("%d of %d rows, the first being %s", left-aside, all, incomplete))
	}
	return nil
}

// objection returns the function that says why a value of the k-th input or label is ruled out, if it is.
func (r *reader) objection(v *variable, k int) func(x float64) string {
	if v.levels != nil || v.selector.input.Law.Name() == "" {
		causes := r.badLevels(v, k)
		return func(x float64) string { return causes[x] }
	}
	in := law.Declare(v.name, v.selector.input.Law)
	low, high := law.Reach(&in)
	from, to := law.Of(&in).Support()
	return func(x float64) string {
		if x < low || x > high {
			return fmt.Sprintf("input %q is %g, outside its declared %s distribution, "+
				"which reaches from %.6g to %.6g; check the units, widen it, or remove it to have it taken from the "+
				"samples", v.name, x, in.Law.Name(), max(from, low), min(to, high))
		} else if in.Law.Integer != nil && x > math.Floor(x) {
			return fmt.Sprintf("input %q is %g, but is declared an integer; correct it, "+
				"or give it another distribution", v.name, x)
		}
		return ""
	}
}

// badLevels returns the causes against the levels that are not listed, or else against the rarer of two that differ
// only as typing does. Those are not merged, since Co is not CO.
func (r *reader) badLevels(v *variable, k int) map[float64]string {
	causes, counts, listed := map[float64]string{}, map[float64]int{}, mapped(r.listed(v), labelOf)
	for row := 0; row < r.rows && v.levels != nil; row++ {
		if x := r.known[row][k]; !math.IsNaN(x) {
			counts[x]++
		}
	}
	loosely := func(level string) string { return strings.TrimSuffix(fold(norm.NFKC.String(level)), ".") }
	for _, alike := range groupBy(slices.Sorted(maps.Keys(v.levels)), loosely) {
		usual := commonest(alike, func(level string) (string, int) { return level, counts[float64(v.levels[level])] })
		for _, level := range alike {
			if id := float64(v.levels[level]); len(listed) > 0 && !slices.Contains(listed, level) {
				causes[id] = fmt.Sprintf("input %q is %.60q, which is not among its declared levels; correct it, "+
					"or list it", v.name, level)
			} else if len(listed) == 0 && level != usual {
				causes[id] = fmt.Sprintf("input %q is %.60q here, but %.60q in other runs; spell them alike, "+
					"or declare both as levels", v.name, level, usual)
			}
		}
	}
	return causes
}

// cutRuns returns the runs that are set aside because their file has no final line end, unlike most others, and ends in
// a number that is short for its column. Where no other files show how these end, it must be far shorter than all.
func (r *reader) cutRuns() map[int]*manifest.BadFile {
	const fewestOthers = 8
	found, unended := map[int]*manifest.BadFile{}, where(r.sources, func(src *source) bool { return src.Unended })
	digits := func(x float64) int {
		return max(strings.IndexByte(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), 'e')-1, 1)
	}
	for _, src := range unended {
		own := slices.MaxFunc(src.pieces, func(p, q *piece) int { return p.last() - q.last() })
		v, last := own.of, src.value(len(src.Rows)-1, own.last())
		if len(unended) > max(1, min(len(r.sources)/2, maxListed)) || own.last() != src.size()-1 || v.levels != nil ||
			math.IsNaN(last) || v.selector.output != nil && v.fails(last) {
			continue
		}
		var others []int
		for _, p := range v.pieces {
			for row := max(len(p.Rows)-maxLevels, 0); row < len(p.Rows); row++ {
				if x := p.value(row, p.last()); !math.IsNaN(x) && (p != own || row < len(p.Rows)-1) {
					others = append(others, digits(x))
				}
			}
		}
		slices.Sort(others)
		if len(others) < fewestOthers {
			continue
		}
		n, usual := digits(last), others[len(others)/2]
		siblings := where(v.pieces, func(p *piece) bool { return !p.Unended && path.Ext(p.Name) == path.Ext(src.Name) })
		if alone := len(unended) == 1 && len(siblings) > 1; n >= usual || !alone && (n >= others[0] || n+2 > usual) {
			continue
		}
		run := slices.MaxFunc(series(0, src.count()), func(a, b int) int { // It has the last row.
			return slices.Max(src.rowsOf(a)) - slices.Max(src.rowsOf(b))
		})
		bad := describeFault(src.Name, table.InvalidAt(src.Line(len(src.Rows)-1),
			"the file seems to be cut short inside its last number, %g; write it again, "+
				"or end it with a new line", last))
		if r.skips() {
			found[src.runs[run]] = &bad
		} else {
			r.set.note("CutShort", "Kept, though %s.", bad.String()+": "+bad.Cause)
		}
	}
	return found
}
