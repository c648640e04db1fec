package server

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
)

// bridgeModel is one way to present the model's outputs. Each has one input vector.
type bridgeModel struct {
	// vectors has the range of outputs that each output vector joins.
	vectors [][2]int
	// uncertain makes the vectors the statistics of all outputs instead. They have no derivatives.
	uncertain bool
}

// bridgeModels returns the presentations by name, and the names in order. A client's `config` could
// not choose among them, since some wrappers ask for the sizes without it.
func bridgeModels(name string, m *model.Model) (map[string]bridgeModel, []string) {
	all := [2]int{0, len(m.Manifest.Outputs)}
	models, names := map[string]bridgeModel{}, []string{}
	add := func(name string, b bridgeModel) { models[name], names = b, append(names, name) }
	var each [][2]int
	for k := range m.Manifest.Outputs {
		each = append(each, [2]int{k, k + 1})
	}
	add(name, bridgeModel{vectors: each})
	if !slices.ContainsFunc(m.Manifest.Outputs, func(o manifest.Output) bool { return o.Interval == nil }) {
		add(name+":uncertain", bridgeModel{vectors: slices.Repeat([][2]int{all}, len(suffixes)), uncertain: true})
	}
	add(name+":joined", bridgeModel{vectors: [][2]int{all}})
	for k, o := range m.Manifest.Outputs {
		add(name+"/"+o.Name, bridgeModel{vectors: each[k : k+1]})
	}
	return models, names
}

// span returns the place in a prediction of a range of outputs.
func (s *Server) span(outputs [2]int) (from, to int) {
	from, _ = s.model.Span(outputs[0])
	_, to = s.model.Span(outputs[1] - 1)
	return from, to
}

// bridgeRequest has the fields of every UM-Bridge request.
type bridgeRequest struct {
	Name   string       `json:"name"`
	Input  list[values] `json:"input"`
	OutWrt int          `json:"outWrt"`
	InWrt  int          `json:"inWrt"`
	InWrt1 int          `json:"inWrt1"`
	InWrt2 int          `json:"inWrt2"`
	Sens   numbers      `json:"sens"`
	Vec    numbers      `json:"vec"`

	// model is the one that Name names.
	model bridgeModel
}

func bridgeError(status int, message string) (int, any) {
	kind := "InvalidInput"
	switch status {
	case http.StatusNotFound:
		status, kind = http.StatusBadRequest, "ModelNotFound"
	case http.StatusNotImplemented:
		status, kind = http.StatusBadRequest, "UnsupportedFeature"
	}
	return status, map[string]any{"error": map[string]string{"type": kind, "message": message}}
}

func (s *Server) routeBridge() {
	models, names := bridgeModels(s.options.Name, s.model)
	post := func(path, name string, answer func(*call, *bridgeRequest) error) {
		s.route("POST "+path, name, bridgeError, func(c *call) error {
			body, err := c.body()
			if err != nil {
				return err
			}
			var request bridgeRequest
			if err := decode(body, &request); err != nil {
				return err
			}
			presented, ok := models[request.Name]
			if !ok {
				return c.checkName(request.Name)
			}
			request.model = presented
			return answer(c, &request)
		})
	}
	describe := func(path, key string, value func(bridgeModel) any) {
		post(path, "metadata", func(c *call, r *bridgeRequest) error {
			return c.reply(map[string]any{key: value(r.model)})
		})
	}
	s.route("GET /Info", "metadata", bridgeError, func(c *call) error {
		return c.reply(map[string]any{"protocolVersion": 1.0, "models": names})
	})
	describe("/InputSizes", "inputSizes", func(bridgeModel) any { return []int{len(s.model.Manifest.Inputs)} })
	describe("/OutputSizes", "outputSizes", func(b bridgeModel) any {
		var sizes []int
		for _, outputs := range b.vectors {
			from, to := s.span(outputs)
			sizes = append(sizes, to-from)
		}
		return sizes
	})
	describe("/ModelInfo", "support", func(b bridgeModel) any {
		return map[string]bool{
			"Evaluate": true, "Gradient": !b.uncertain, "ApplyJacobian": !b.uncertain, "ApplyHessian": !b.uncertain,
		}
	})
	post("/Evaluate", "evaluate", (*call).evaluate)
	post("/Gradient", "gradient", derivative{sens: true}.answer)
	post("/ApplyJacobian", "apply_jacobian", derivative{vec: true}.answer)
	post("/ApplyHessian", "apply_hessian", derivative{sens: true, vec: true}.answer)
}

func (c *call) bridgePoint(r *bridgeRequest) ([]float64, error) {
	if len(r.Input) != 1 {
		return nil, fmt.Errorf("input must hold one vector of %d values, and holds %d vectors",
			len(c.model.Manifest.Inputs), len(r.Input))
	}
	x := r.Input[0].numbers
	if d := len(c.model.Manifest.Inputs); len(x) == d {
		if err := c.tensors.categories.resolve(&r.Input[0], 0, d); err != nil {
			return nil, fmt.Errorf("input: %w", err)
		}
	}
	if err := c.model.CheckPoint(x); err != nil {
		return nil, err
	}
	return x, c.admit(int64(c.model.Width()))
}

// accept counts a result at x, unless it cannot be sent.
func (c *call) accept(x, result []float64) error {
	if err := checkFinite(result); err != nil {
		return err
	}
	extrapolated := 0
	if c.model.Extrapolates(x) {
		extrapolated = 1
	}
	c.count(1, extrapolated)
	c.w.Header()["Content-Type"] = jsonType
	return nil
}

func (c *call) evaluate(r *bridgeRequest) error {
	x, err := c.bridgePoint(r)
	if err != nil {
		return err
	}
	// A prediction, or else its statistics one after another.
	var result []float64
	stride := 0
	if r.model.uncertain {
		for _, row := range statistics(c.model, mat.NewDense(1, len(x), x)) {
			result, stride = append(result, row.RawRowView(0)...), c.model.Width()
		}
	} else {
		result = c.model.Predict(nil, x)
	}
	if err := c.accept(x, result); err != nil {
		return err
	}
	c.out = append(c.out, `{"output":[`...)
	for k, outputs := range r.model.vectors {
		if k > 0 {
			c.out = append(c.out, ',')
		}
		from, to := c.span(outputs)
		c.out = append(c.out, '[')
		c.putNumbers(result[k*stride:][from:to])
		c.out = append(c.out, ']')
	}
	c.out = append(c.out, "]}\n"...)
	c.flush()
	return nil
}

// derivative is an operation, known by the vectors that it takes: a gradient
// takes sens, a Jacobian action takes vec, and a Hessian action takes both.
type derivative struct {
	sens, vec bool
}

func (d derivative) answer(c *call, r *bridgeRequest) error {
	x, err := c.bridgePoint(r)
	if err != nil {
		return err
	}
	switch vectors := r.model.vectors; {
	case r.model.uncertain:
		return refuse(http.StatusNotImplemented, "deviations and intervals have no derivatives: use the model %q",
			c.options.Name)
	case r.InWrt != 0 || r.InWrt1 != 0 || r.InWrt2 != 0:
		return errors.New("inWrt must be 0, since the model has one input vector")
	case r.OutWrt < 0 || r.OutWrt >= len(vectors):
		return fmt.Errorf("outWrt is %d, and must be from 0 to %d", r.OutWrt, len(vectors)-1)
	case d.vec && len(r.Vec) != len(x):
		return fmt.Errorf("vec has %d values, but the model has %d inputs", len(r.Vec), len(x))
	}
	outputs := r.model.vectors[r.OutWrt]
	first, end := c.span(outputs)
	var result []float64
	if d.sens {
		if len(r.Sens) != end-first {
			return fmt.Errorf("sens has %d values, but output %d has %d", len(r.Sens), r.OutWrt, end-first)
		}
		result = make([]float64, len(x))
	}
	for k := outputs[0]; k < outputs[1]; k++ {
		switch from, to := c.model.Span(k); {
		case d.sens && d.vec:
			floats.Add(result, c.model.ApplyHessian(k, x, r.Sens[from-first:to-first], r.Vec))
		case d.sens:
			floats.Add(result, c.model.Gradient(k, x, r.Sens[from-first:to-first]))
		default:
			result = append(result, c.model.ApplyJacobian(k, x, r.Vec)...)
		}
	}
	if err := c.accept(x, result); err != nil {
		return err
	}
	c.out = append(c.out, `{"output":[`...)
	c.putNumbers(result)
	c.out = append(c.out, "]}\n"...)
	c.flush()
	return nil
}
