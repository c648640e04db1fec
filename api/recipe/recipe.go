// Package recipe holds the settings that define a model: which columns of the
// samples it maps to which, and how it is fitted. Flags, manifests and a
// trainer Job's request all become one Recipe.
//
// The package has no Kubernetes dependency, so that artifacts can carry its types.
//
// +kubebuilder:object:generate=true
package recipe

import (
	"errors"

	"example.com/surrogate-operator/internal/fault"
)

// Recipe is everything but the samples that decides what model is trained.
// A setting that is unset takes the default that its accessor returns.
type Recipe struct {
	Samples Samples  `json:"samples"`
	Fit     Fit      `json:"fit,omitzero"`
	Network *Network `json:"network,omitempty"`
	Pruning Pruning  `json:"pruning,omitzero"`
	// Confidence is the confidence level of the error bound.
	Confidence float64 `json:"confidence,omitempty"`
}

// ConfidenceOrDefault returns the confidence level of the error bound.
func (r Recipe) ConfidenceOrDefault() float64 {
	if r.Confidence == 0 {
		return 0.95
	}
	return r.Confidence
}

// Method returns the one that is used. A network, or a cap on the terms, is of a polynomial alone.
func (r Recipe) Method() Method {
	if method := r.Fit.MethodOrDefault(); method != Adaptive || !r.needsTerms() {
		return method
	}
	return Polynomial
}

func (r Recipe) needsTerms() bool { return r.Network != nil || r.Pruning.MaxTerms > 0 }

// Validate reports the first setting that is wrong whatever the samples, as a fault.InvalidSpec.
func (r Recipe) Validate() error {
	checks := []error{
		r.Samples.Validate(), r.Fit.Validate(), r.Network.Validate(), r.Pruning.Validate(),
		between("confidence", r.ConfidenceOrDefault(), 0.5, 0.999),
	}
	if r.Fit.Method == Kriging && r.needsTerms() {
		checks = append(checks, errors.New("the method Kriging has no terms to prune or to make a network of: "+
			"use Polynomial, or leave out network and pruning"))
	}
	for _, err := range checks {
		if err != nil {
			return &fault.Error{Reason: fault.InvalidSpec, Err: err}
		}
	}
	return nil
}
