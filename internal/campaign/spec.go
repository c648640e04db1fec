package campaign

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// Question is all that the choice of points depends on, but for the samples. A new one resumes a Campaign.
type Question struct {
	Recipe  recipe.Recipe  `json:"recipe"`
	Targets recipe.Targets `json:"targets,omitzero"`
	Goal    recipe.Goal    `json:"goal,omitzero"`
	// Source is the folder of the samples, in the Campaign's own store.
	Source  request.Source `json:"source"`
	MaxRuns int            `json:"maxRuns"`
	Seed    uint64         `json:"seed"`
}

// NewQuestion returns that of a Campaign, or a fault.InvalidSpec.
func NewQuestion(
	c *v1alpha1.Campaign, r recipe.Recipe, targets recipe.Targets, source request.Source,
) (Question, error) {
	// The name is in the seed, or two Campaigns of one SampleSet would pay for the same points.
	name := sha256.Sum256([]byte(c.Name))
	q := Question{
		Recipe: r, Goal: c.Spec.Goal, Source: source,
		MaxRuns: int(c.Spec.MaxRuns), Seed: uint64(c.Spec.Seed) ^ binary.BigEndian.Uint64(name[:]),
	}
	if q.Goal.Probability == nil {
		q.Targets = targets
	}
	if err := r.Validate(); err != nil {
		return q, err
	}
	if err := q.Goal.Validate(r.Samples, targets); err != nil {
		return q, &fault.Error{Reason: fault.InvalidSpec, Err: err}
	}
	return q, checkVariables(r.Samples.Inputs)
}

// digest leaves out where the samples are, so that it is the same for a copy elsewhere.
func (q Question) digest() string {
	q.Source.Location = store.Location{}
	return digest(q)
}

func digest(value any) string {
	data, _ := json.Marshal(value) // A valid spec holds no NaN and no infinity.
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}

// Spec is what a decision needs of a Campaign.
type Spec struct {
	// Question is the digest of one, and Simulator that of the simulator's settings.
	Question, Simulator string
	// Retry, whenever it has a new value, resumes a Campaign that has ended.
	Retry                string
	MaxRuns, Parallelism int
	Suspend              bool
}

// NewSpec returns that of a Campaign.
func NewSpec(c *v1alpha1.Campaign, q Question) Spec {
	spec := Spec{
		Question: q.digest(), Simulator: digest(c.Spec.Simulator),
		MaxRuns: q.MaxRuns, Parallelism: c.Spec.ParallelismOrDefault(), Suspend: c.Spec.Suspend,
	}
	if asked := c.Annotations[v1alpha1.RetryAnnotation]; asked != "" {
		spec.Retry = digest(asked)
	}
	return spec
}
