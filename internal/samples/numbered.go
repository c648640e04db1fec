package samples

import (
	"slices"

	"example.com/surrogate-operator/internal/samples/table"
)

// settleFirstRows decides whether a first line such as 0,1 is a run or a header, by the number of rows in a file beside it.
// Without such a file, it refuses one of inputs. Results have to match the inputs' rows in any case.
func (j *joiner) settleFirstRows() error {
	alone := func(src *source) bool { return len(src.serves[0].pieces) == 1 }
	sure := slices.IndexFunc(j.sources, func(src *source) bool { return !src.InDoubt && alone(src) && !src.hasGaps() })
	for _, src := range j.sources {
		if !src.InDoubt {
			continue
		}
		beside := sure >= 0 && alone(src)
		switch {
		case src.hasGaps(): // A failed run would make up for a header.
			return src.errInDoubt()
		case beside && len(src.Rows) == len(j.sources[sure].Rows):
		case beside && len(src.Rows) == len(j.sources[sure].Rows)+1:
			src.DropFirstRow()
			j.notes = append(j.notes, src.name+" below its header of column numbers")
		case src.serves[0].selector.input != nil:
			return src.errInDoubt()
		}
	}
	return nil
}

// hasGaps reports whether a file has an empty line that may stand for a failed run.
func (s *source) hasGaps() bool {
	return slices.ContainsFunc(s.Blanks, func(b table.Blank) bool { return int(b.Above) < len(s.Rows) || !b.Bare })
}

func (s *source) errInDoubt() error {
	return invalid("%s, %s may be a row of values, or a header of column numbers such as pandas writes; if it is a header, "+
		"remove it or name the columns, and if not, put a line of names above it", s.name, s.Place(0))
}
