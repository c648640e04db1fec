package model_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
)

// The folder holds a model of a plate's area, from its length (1 to 3) and its width (0 to 2).
func Example() {
	m, err := model.Load(folder)
	if err != nil {
		log.Fatal(err)
	}
	x := []float64{2.5, 1.2}
	if err := m.CheckPoint(x); err != nil {
		log.Fatal(err)
	}
	y := m.Predict(nil, x)
	low, high, _ := m.Interval(0, y[0])
	fmt.Printf("%s is %.2f, within [%.2f, %.2f]; extrapolated: %t\n", m.Columns()[0], y[0], low, high, m.Extrapolates(x))
	// Output: area is 3.00, within [2.99, 3.01]; extrapolated: false
}

func ExampleModel_PredictBatch() {
	m, err := model.Load(folder)
	if err != nil {
		log.Fatal(err)
	}
	points := mat.NewDense(2, 2, []float64{
		1, 1,
		3, 0.5,
	})
	fmt.Printf("%.2f\n", mat.Col(nil, 0, m.PredictBatch(points)))
	// Output: [1.00 1.50]
}

func ExampleModel_Gradient() {
	m, err := model.Load(folder)
	if err != nil {
		log.Fatal(err)
	}
	x, weights := []float64{2.5, 1.2}, []float64{1}
	fmt.Printf("gradient %.2f\n", m.Gradient(0, x, weights))
	fmt.Printf("Hessian times [1 0] %.2f\n", m.ApplyHessian(0, x, weights, []float64{1, 0}))
	// Output:
	// gradient [1.20 2.50]
	// Hessian times [1 0] [0.00 1.00]
}

func Example_analysis() {
	m, err := model.Load(folder)
	if err != nil {
		log.Fatal(err)
	}
	s := analysis.New(m).Summarize(0, analysis.Options{Thresholds: []float64{4}})
	fmt.Printf("mean %.3f, variance %.3f (%s)\n", *s.Mean, s.Variance, s.Method)
	fmt.Printf("the width explains %.2f alone, and the area is above 4 with probability %.2f\n",
		s.Sobol.First["width"], s.Exceedances[0].Probability)
	// Output:
	// mean 2.000, variance 1.778 (Exact)
	// the width explains 0.75 alone, and the area is above 4 with probability 0.09
}
