package server

import (
	"errors"
	"fmt"
	"net/http"
)

// bridgeRequest has the fields of every UM-Bridge request. The model has one
// input vector, and an output vector for each of its outputs.
type bridgeRequest struct {
	Name   string        `json:"name"`
	Input  list[numbers] `json:"input"`
	OutWrt int           `json:"outWrt"`
	InWrt  int           `json:"inWrt"`
	InWrt1 int           `json:"inWrt1"`
	InWrt2 int           `json:"inWrt2"`
	Sens   numbers       `json:"sens"`
	Vec    numbers       `json:"vec"`
}

func bridgeError(status int, message string) (int, any) {
	kind := "InvalidInput"
	if status == http.StatusNotFound {
		status, kind = http.StatusBadRequest, "ModelNotFound"
	}
	return status, map[string]any{"error": map[string]string{"type": kind, "message": message}}
}

func (s *Server) routeBridge() {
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
			if err := c.checkName(request.Name); err != nil {
				return err
			}
			return answer(c, &request)
		})
	}
	describe := func(path, key string, value any) {
		post(path, "metadata", func(c *call, _ *bridgeRequest) error { return c.reply(map[string]any{key: value}) })
	}
	s.route("GET /Info", "metadata", bridgeError, func(c *call) error {
		return c.reply(map[string]any{"protocolVersion": 1.0, "models": []string{s.options.Name}})
	})
	var sizes []int
	for k := range s.model.Expansions {
		sizes = append(sizes, s.model.Expansions[k].Width())
	}
	describe("/InputSizes", "inputSizes", []int{len(s.model.Manifest.Inputs)})
	describe("/OutputSizes", "outputSizes", sizes)
	describe("/ModelInfo", "support", map[string]bool{"Evaluate": true, "Gradient": true, "ApplyJacobian": true, "ApplyHessian": true})
	post("/Evaluate", "evaluate", (*call).evaluate)
	post("/Gradient", "gradient", derivative{sens: true}.answer)
	post("/ApplyJacobian", "apply_jacobian", derivative{vec: true}.answer)
	post("/ApplyHessian", "apply_hessian", derivative{sens: true, vec: true}.answer)
}

func (c *call) bridgePoint(r *bridgeRequest) ([]float64, error) {
	if len(r.Input) != 1 {
		return nil, fmt.Errorf("input must hold one vector of %d values, and holds %d vectors", len(c.model.Manifest.Inputs), len(r.Input))
	}
	if err := c.model.CheckPoint(r.Input[0]); err != nil {
		return nil, err
	}
	return r.Input[0], c.admit(int64(c.model.Width()))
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
	values := c.model.Predict(nil, x)
	if err := c.accept(x, values); err != nil {
		return err
	}
	c.out = append(c.out, `{"output":[`...)
	for k := range c.model.Expansions {
		if k > 0 {
			c.out = append(c.out, ',')
		}
		from, to := c.model.Span(k)
		c.out = append(c.out, '[')
		c.putNumbers(values[from:to])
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
	var result []float64
	switch outputs := c.model.Expansions; {
	case r.InWrt != 0 || r.InWrt1 != 0 || r.InWrt2 != 0:
		return errors.New("inWrt must be 0, since the model has one input vector")
	case r.OutWrt < 0 || r.OutWrt >= len(outputs):
		return fmt.Errorf("outWrt is %d, and must be from 0 to %d", r.OutWrt, len(outputs)-1)
	case d.sens && len(r.Sens) != outputs[r.OutWrt].Width():
		return fmt.Errorf("sens has %d values, but output %d has %d", len(r.Sens), r.OutWrt, outputs[r.OutWrt].Width())
	case d.vec && len(r.Vec) != len(x):
		return fmt.Errorf("vec has %d values, but the model has %d inputs", len(r.Vec), len(x))
	case d.sens && d.vec:
		result = c.model.ApplyHessian(r.OutWrt, x, r.Sens, r.Vec)
	case d.sens:
		result = c.model.Gradient(r.OutWrt, x, r.Sens)
	default:
		result = c.model.ApplyJacobian(r.OutWrt, x, r.Vec)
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
