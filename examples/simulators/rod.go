package simulators

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Rod gives the steady temperature at the centre of a fuel rod. It is NaN where the coolant boils.
func Rod() Simulator {
	return Simulator{
		Name: "rod",
		Inputs: []Input{
			{"power", 15, 40},     // kW/m
			{"coolant", 560, 600}, // K
			{"film", 18, 45},      // kW/(m2 K)
			{"gap", 4, 12},        // kW/(m2 K)
			{"burnup", 1, 50},     // GWd/t
		},
		Outputs: []string{"peak_temperature"},
		Run: func(x []float64) []float64 {
			_, centre := rodTemperatures(x)
			return []float64{centre}
		},
	}
}

func rodTemperatures(x []float64) (wall, centre float64) {
	const (
		pelletRadius, cladRadius = 4.1e-3, 4.75e-3 // m
		cladConductivity         = 17.0            // W/(m K)
		saturation               = 630.0           // K
		shells                   = 200
	)
	power, coolant, film, gap, burnup := 1e3*x[0], x[1], 1e3*x[2], 1e3*x[3], x[4]
	if wall = coolant + power/(2*math.Pi*cladRadius*film); wall > saturation {
		return wall, math.NaN()
	}
	acrossClad := power * math.Log(cladRadius/pelletRadius) / (2 * math.Pi * cladConductivity)
	acrossGap := power / (2 * math.Pi * pelletRadius * gap)
	t := wall + acrossClad + acrossGap

	// With a source that is uniform, the integral of the conductivity from the surface to the centre is power / 4 pi.
	conductivity := func(t float64) float64 {
		return 1/(0.0452+0.00187*burnup+2.46e-4*t) + 3.5e9/(t*t)*math.Exp(-16361/t)
	}
	step := power / (4 * math.Pi * shells)
	for range shells {
		t += step / conductivity(t+step/(2*conductivity(t)))
	}
	return wall, t
}

// SolveRod is Rod as a solver that knows nothing of surrogates:
// it reads an input deck, prints a log, and writes a report.
func SolveRod(deck io.Reader, report, log io.Writer) error {
	cards, err := readDeck(deck)
	if err != nil {
		return err
	}
	var x []float64
	for _, input := range Rod().Inputs {
		keyword := strings.ToUpper(input.Name)
		if cards[keyword] == 0 {
			return fmt.Errorf("the deck has no card %s", keyword)
		}
		x = append(x, cards[keyword])
	}
	wall, centre := rodTemperatures(x)
	fmt.Fprintf(log, "wall at %.1f K\n", wall)
	if math.IsNaN(centre) {
		return errors.New("the coolant boils at the wall, and the single-phase model does not apply")
	}
	_, err = fmt.Fprintf(report, "# ROD steady state\nwall_temperature = %.6f\npeak_temperature = %.6f\n", wall, centre)
	return err
}

// readDeck reads lines of a keyword and a positive number. A line that starts with * is a comment.
func readDeck(deck io.Reader) (map[string]float64, error) {
	cards := map[string]float64{}
	lines := bufio.NewScanner(deck)
	for number := 1; lines.Scan(); number++ {
		words := strings.Fields(lines.Text())
		if len(words) == 0 || strings.HasPrefix(words[0], "*") {
			continue
		}
		value, err := strconv.ParseFloat(words[len(words)-1], 64)
		if len(words) != 2 || err != nil || !(value > 0) {
			return nil, fmt.Errorf("line %d of the deck must be a keyword and a positive number", number)
		}
		cards[words[0]] = value
	}
	return cards, lines.Err()
}
