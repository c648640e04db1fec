package manifest

import "testing"

func TestForecast(t *testing.T) {
	for name, c := range map[string]struct {
		bound, noise, rate, target float64
		want                       Forecast
	}{
		"met": {0.25, 0, -1, 0.5, Forecast{Fewest: 100, Samples: 100}},
		// 100 (1.992/1.6)^(1/4), and 100 (1.992 x 1.6)
		"steep":           {0.5, 0, -2, 0.251, Forecast{Fewest: 106, Samples: 319}},
		"above the noise": {13, 5, -1, 9.5, Forecast{Fewest: 101, Samples: 367}}, // 100 (1.6 x 12 / sqrt(9.5^2 - 5^2))^1.5
		"below the noise": {0.5, 0.25, -1, 0.125, Forecast{NoiseFloor: 0.25}},
		"not falling":     {0.5, 0, 0.1, 0.25, Forecast{}},
		"falling slowly":  {0.5, 0, -0.5, 0.25, Forecast{}},
		"far off":         {0.5, 0, -2, 0.001, Forecast{}},
	} {
		o := Output{Samples: 100, Error: Error{Bound: &c.bound}, Budget: Budget{Measurement: c.noise},
			Learning: Learning{Rate: c.rate}}
		if got := o.Forecast(c.target); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
