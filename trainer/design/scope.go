package design

import (
	"fmt"
	"strings"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

// Obstacle is why no folds of some points can show the error at new ones.
type Obstacle struct {
	Kind ObstacleKind
	// Count is the number of units, levels or factors, and Points that of the points, as the kind needs.
	Count, Points int
	// Inputs names those with too few levels.
	Inputs []string
}

// ObstacleKind tells obstacles apart.
type ObstacleKind int

const (
	// FewUnits is too few independent tests.
	FewUnits ObstacleKind = iota
	// FewLevels is a continuous input with too few levels to hold one out.
	FewLevels
	// ManyFactors is more inputs with few levels than the folds can hold out.
	ManyFactors
	// OneAtATime is a study that changes one input at a time.
	OneAtATime
)

// String gives the cause and the remedy, as manifest.Error.Withheld does.
func (o *Obstacle) String() string {
	const remedy = "add %d runs at random values, or declare the input categorical if only its levels will be used"
	switch {
	case o.Kind == FewLevels:
		return fmt.Sprintf("%d levels of %s cannot show the error between them; "+remedy, o.Count,
			samples.List(o.Inputs), bound.MinGroups)
	case o.Kind == ManyFactors:
		return fmt.Sprintf("%d inputs with few levels are too many to test between them; "+remedy,
			o.Count, bound.MinGroups)
	case o.Kind == OneAtATime:
		return fmt.Sprintf("runs that change one input at a time cannot show the error elsewhere; "+
			"add %d that change all at once", bound.MinGroups)
	case o.Count < o.Points:
		return fmt.Sprintf("an error bound needs %d independent random samples, and the %d distinct points count as %d",
			bound.MinGroups, o.Points, o.Count)
	default:
		return fmt.Sprintf("an error bound needs %d distinct samples, and there are %d", bound.MinGroups, o.Count)
	}
}

// OneAtATimeNote is the reason of the note by which a stored model says that its runs changed one input at a time.
const OneAtATimeNote = "OneAtATime"

// explain writes the scope, and the notes on whatever is not independent random draws.
func (d *Design) explain() {
	n, groups := len(d.Groups), distinct(d.Groups)
	var stepped, sizes, discrete, gaps []string
	for _, f := range d.factors {
		stepped, sizes = append(stepped, f.Name), append(sizes, fmt.Sprintf("%s (%d)", f.Name, len(f.Levels)))
	}
	for k, v := range d.values {
		for _, gap := range d.Marginals[k].Gaps {
			gaps = append(gaps, fmt.Sprintf("%s from %.4g to %.4g", v.Name, gap.Min, gap.Max))
		}
		if v.Discrete {
			discrete = append(discrete, v.Name)
		}
	}
	switch {
	case d.oneAtATime:
		d.note(OneAtATimeNote, "The runs change one input at a time from a base point, so they show no interaction, "+
			"and cannot measure the error away from those lines; add runs that change several inputs at once.")
	case 20*groups < 19*n: // Chance joins a few.
		d.note("RelatedPoints", "The %d points form %d groups, such as the runs of a sweep or near repeats. "+
			"Each is held out whole, and counts once towards the error bound.", n, groups)
	}
	if stepped != nil && !d.oneAtATime {
		d.note("GridDesign", "These inputs were run at few levels: %s. The error between levels shows only when whole "+
			"levels are held out, which overstates it; runs at random values would measure it.", samples.List(sizes))
	}
	if gaps != nil {
		d.note("InputGap", "No run has %s. The model is not trained there.", samples.List(gaps))
	}
	if designed := n - len(d.drawn()); designed > 0 {
		d.note("DesignedPoints", "%d points were placed by `surrogate suggest`. "+
			"They train the model and do not count towards the error bound.", designed)
	}

	if obstacle := d.Deal(method.All(n)).Obstacle; obstacle != nil {
		d.Scope = fmt.Sprintf("There is no bound: %s.", obstacle)
		if obstacle.Kind == FewUnits && obstacle.Count >= obstacle.Points {
			// Each output gives its own count, which is lower where runs failed.
			d.Scope = fmt.Sprintf("There is no bound: it takes %d distinct samples of an output.", bound.MinGroups)
		}
		return
	}
	clauses := []string{"over the whole range of the inputs"}
	switch {
	case len(discrete) == len(d.values):
		clauses = nil
	case d.Dependent:
		clauses[0] = "where the inputs are related as in the samples"
	case d.OffLaw:
		clauses[0] = "for inputs that are distributed as in the samples"
	}
	if 2*groups <= n {
		clauses = append(clauses, "for new groups of runs")
	}
	if stepped != nil {
		clauses = append(clauses, "between the levels of "+samples.List(stepped))
	}
	if discrete != nil {
		clauses = append(clauses, "only at the levels of "+samples.List(discrete))
	}
	if last := len(clauses) - 1; last > 0 {
		clauses[last] = "and " + clauses[last]
	}
	if gaps != nil {
		clauses = append(clauses, "but not for "+samples.List(gaps))
	}
	d.Scope = "The bound holds " + strings.Join(clauses, ", ") + "."
}
