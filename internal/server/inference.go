package server

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/mat"
)

// headerLength is the header of the binary tensor extension: the length of the JSON that the tensors' bytes follow.
const headerLength = "Inference-Header-Content-Length"

type inferenceRequest struct {
	ID         string `json:"id"`
	Parameters struct {
		BinaryDataOutput bool `json:"binary_data_output"`
	} `json:"parameters"`
	Inputs  list[inputTensor]     `json:"inputs"`
	Outputs list[requestedOutput] `json:"outputs"`
}

type requestedOutput struct {
	Name       string `json:"name"`
	Parameters struct {
		BinaryData *bool `json:"binary_data"`
	} `json:"parameters"`
}

func inferenceError(status int, message string) (int, any) {
	return status, map[string]string{"error": message}
}

func (s *Server) routeInference() {
	s.route("GET /v2/health/live", "health", inferenceError, func(c *call) error {
		return c.reply(map[string]bool{"live": true})
	})
	s.route("GET /v2/health/ready", "health", inferenceError, func(c *call) error {
		return c.replyIfReady(map[string]any{"live": true, "ready": true})
	})
	for _, path := range []string{"/v2", "/v2/{$}"} {
		s.route("GET "+path, "metadata", inferenceError, func(c *call) error {
			return c.reply(map[string]any{
				"name": "surrogate", "version": s.options.Version, "extensions": []string{"binary_tensor_data"},
			})
		})
	}
	for _, path := range []string{"/v2/models/{name}", "/v2/models/{name}/versions/{version}"} {
		s.route("GET "+path, "metadata", inferenceError, ofModel((*call).describeModel))
		s.route("GET "+path+"/ready", "health", inferenceError, ofModel(func(c *call) error {
			return c.replyIfReady(map[string]any{"name": s.options.Name, "ready": true})
		}))
		s.route("POST "+path+"/infer", "infer", inferenceError, ofModel((*call).infer))
	}
}

// ofModel refuses the requests that name another model or version.
func ofModel(answer func(*call) error) func(*call) error {
	return func(c *call) error {
		if err := c.checkName(c.r.PathValue("name")); err != nil {
			return err
		}
		if version := c.r.PathValue("version"); version != "" && version != c.model.Manifest.Revision {
			return refuse(http.StatusNotFound, "there is no version %.100q: this server has %q",
				version, c.model.Manifest.Revision)
		}
		return answer(c)
	}
}

func (c *call) checkName(name string) error {
	if name != c.options.Name {
		return refuse(http.StatusNotFound, "there is no model %.300q: this server has %q", name, c.options.Name)
	}
	return nil
}

func (c *call) replyIfReady(body any) error {
	if c.draining.Load() {
		return refuse(http.StatusServiceUnavailable, "the server is shutting down")
	}
	return c.reply(body)
}

func (c *call) describeModel() error {
	type tensor struct {
		Name     string `json:"name"`
		Datatype string `json:"datatype"`
		Shape    [2]int `json:"shape"`
	}
	var outputs []tensor
	for _, t := range slices.Concat(c.tensors.outputs, c.tensors.optional) {
		outputs = append(outputs, tensor{t.name, t.datatype, [2]int{-1, t.width}})
	}
	return c.reply(map[string]any{
		"name": c.options.Name, "versions": c.revision, "platform": "surrogate_expansion",
		"inputs": []tensor{{"inputs", "FP64", [2]int{-1, len(c.model.Manifest.Inputs)}}}, "outputs": outputs,
	})
}

func (c *call) infer() error {
	text, err := c.body()
	if err != nil {
		return err
	}
	var binary []byte
	if header := c.r.Header.Get(headerLength); header != "" {
		length, err := strconv.Atoi(header)
		if err != nil || length < 0 || length > len(text) {
			return fmt.Errorf("%s is %.40q, but the body has %d bytes", headerLength, header, len(text))
		}
		text, binary = text[:length], text[length:]
	}
	var request inferenceRequest
	if err := decode(text, &request); err != nil {
		return err
	}
	points, err := c.points(request.Inputs, binary)
	if err != nil {
		return err
	}
	selected, err := c.tensors.selected(&request)
	if err != nil {
		return err
	}
	result, err := c.predict(points, selected)
	if err != nil {
		return err
	}
	c.sendTensors(request.ID, result)
	return nil
}

// prediction is the answer to an inference request.
type prediction struct {
	tensors      []selectedTensor
	extrapolated []bool
}

// predict fills the selected tensors with their values at the points (rows).
func (c *call) predict(points *mat.Dense, selected []selectedTensor) (prediction, error) {
	n, d := points.RawMatrix().Rows, len(c.model.Manifest.Inputs)
	width := 0
	var uncertain []*selectedTensor
	for i, t := range selected {
		if t.output != flagsOutput {
			width += t.width
		}
		if t.statistic != mean {
			uncertain = append(uncertain, &selected[i])
		}
	}
	// One point is always answered, however wide the model is.
	if most := max(c.options.MaxValues/max(width, 1), 1); n > most {
		return prediction{}, refuse(http.StatusRequestEntityTooLarge,
			"%d points would give more than %d values: send at most %d at a time, or raise --max-values",
			n, c.options.MaxValues, most)
	}
	size := int64(n) * int64(width)
	if uncertain != nil {
		size = max(size, int64(len(suffixes)*c.model.Width()))
	}
	if err := c.admit(size); err != nil {
		return prediction{}, err
	}
	p, extrapolated := prediction{tensors: selected, extrapolated: make([]bool, n)}, 0
	for j := range n {
		if err := c.model.CheckPoint(points.RawRowView(j)[:d]); err != nil {
			return p, fmt.Errorf("point %d: %w", j+1, err)
		}
		if p.extrapolated[j] = c.model.Extrapolates(points.RawRowView(j)); p.extrapolated[j] {
			extrapolated++
		}
	}
	var single []float64
	// A wide field that was not asked for is not computed.
	if n == 1 && (c.isLarge || c.model.Width() <= largeRequest) {
		single = c.model.Predict(nil, points.RawRowView(0)[:d])
	}
	if uncertain != nil {
		if err := c.fillUncertain(uncertain, points); err != nil {
			return p, err
		}
	}
	for i := range selected {
		t := &selected[i]
		var err error
		switch {
		case t.output == flagsOutput || t.statistic != mean:
		case single != nil:
			from, to := c.model.Span(t.output)
			t.values = single[from:to]
		default:
			const part = 8192
			t.values = make([]float64, 0, n*t.width)
			err = c.inTime(points, part, func(part *mat.Dense) {
				t.values = append(t.values, c.model.PredictOutput(t.output, part).RawMatrix().Data...)
			})
		}
		if err = cmp.Or(err, checkFinite(t.values)); err != nil {
			return p, err
		}
	}
	c.count(n, extrapolated)
	return p, nil
}

// inTime calls work on the inputs of so many points at a time, unless the request times out or is given up first.
func (c *call) inTime(points *mat.Dense, size int, work func(part *mat.Dense)) error {
	n, d := points.RawMatrix().Rows, len(c.model.Manifest.Inputs)
	for from := 0; from < n; from += size {
		if time.Now().After(c.deadline) || c.r.Context().Err() != nil {
			return refuse(http.StatusServiceUnavailable,
				"the request took more than %v: send fewer points at a time, or raise --timeout", c.options.Timeout)
		}
		work(points.Slice(from, min(from+size, n), 0, d).(*mat.Dense))
	}
	return nil
}
