package modeltest

import (
	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// Categories returns two numeric inputs, a material with four levels of which "tin" is unseen, and a coating with two.
func Categories() []manifest.Input {
	numeric := Mixed()
	return []manifest.Input{
		numeric[0],
		law.Categories("material", &recipe.Categorical{Levels: []recipe.Level{"steel", "tin", "brass", "7075"}},
			[]float64{0.5, 0, 0.3, 0.2}),
		numeric[1],
		law.Categories("coated", &recipe.Categorical{Levels: []recipe.Level{"no", "yes"}}, []float64{0.75, 0.25}),
	}
}
