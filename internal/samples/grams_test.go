package samples_test

import (
	"slices"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
)

func readWithGram(t *testing.T, content string) (*samples.Set, error) {
	r := pick("*", "{u*}", func(r *recipe.Samples) { r.Outputs[0].Field.Gram = "mass.txt" })
	return samples.Read(t.Context(), files{"runs/a.csv": "x,u1,u2,u3\n1,2,3,4\n", "runs/mass.txt": content}.list(), r)
}

const market = "%%MatrixMarket matrix "

func TestGramForms(t *testing.T) {
	full, diagonal := []float64{12, 431, 540}, []float64{2, 30, 500}
	for content, want := range map[string][]float64{
		market + "coordinate real symmetric\n% mass\n3 3 5\n1 1 2\n2 1 1\n2 2 3\n3 2 4e0\n3 3 5\n":                 full,
		market + "coordinate integer general\n3 3 8\n1 1 1\n1 1 1\n2 1 1\n1 2 1\n2 2 3\n3 2 4\n2 3 4\n3 3 5\n":     full,
		gzipped(market + "coordinate real symmetric\r\n3 3 6\r\n1 1 2\r\n1 2 1\r\n2 1 1\n2 2 3\n2 3 4\n3 3 5\n\n"): full,
		market + "array real symmetric\n3 3\n2\n1\n0\n3\n4\n5\n":                                                   full,
		market + "array real general\n3 3\n2\n1\n0\n1\n3\n4\n0\n4\n5\n":                                            full,
		array([]int{3, 3}, 2, 1, 0, 1, 3, 4, 0, 4, 5):                                                              full,
		"2 1 0\n1 3 4\n0 4 5\n":                       full,
		market + "array real general\n3 1\n2\n3\n5\n": diagonal,
		array([]int{3}, 2, 3, 5):                      diagonal,
		"weight\n2\n3\n5\n":                           diagonal,
		"2,3,5":                                       diagonal,
	} {
		set, err := readWithGram(t, content)
		if err != nil {
			t.Errorf("%q: %v", content, err)
			continue
		}
		got := make([]float64, 3)
		if set.Outputs[0].Gram.Apply(got, []float64{1, 10, 100}); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", content, got, want)
		}
	}
}

func TestBadGrams(t *testing.T) {
	for content, word := range map[string]string{
		market + "coordinate real general\n3 3 4\n1 1 2\n2 1 1\n2 2 3\n3 3 5\n":        "not symmetric",
		market + "coordinate real general\n4 4 1\n1 1 2\n":                             "4 by 4, but the field has 3",
		market + "coordinate real general\n3 3 1\n0 0 2\n":                             "line 3",
		market + "coordinate real general\n3 3 2\n1 1 2\n":                             "cut short",
		market + "coordinate real general\n3 3 1\n1 1 2\n2 2 2\n":                      "line 4",
		market + "coordinate real general\n3 3 1\n1 1 nan\n":                           "not a finite number",
		market + "coordinate complex hermitian\n3 3 0\n":                               "line 1",
		array([]int{3, 3}, 2, 1, 0, 0, 3, 4, 0, 4, 5):                                  "not symmetric",
		zipped("indices.npy", array([]int{1}, 0), "indptr.npy", array([]int{2}, 0, 1)): "mmwrite",
		"1\n-1\n1\n": "entry 2",
		"0,0,0":      "all zero",
		"1\nNA\n1\n": "line 2",
		"1\n1\n":     "2 by 1",
		"":           "0 by 0",
	} {
		_, err := readWithGram(t, content)
		wantFault(t, err, "InvalidGram", "runs/mass.txt", word)
	}
	r := pick("x", "{u*}", func(r *recipe.Samples) { r.Outputs[0].Field.Gram = "mass.mtx" })
	_, err := samples.Read(t.Context(), files{"a.csv": "x,u1\n1,2\n"}.list(), r)
	wantFault(t, err, "InvalidGram", "mass.mtx")
}
