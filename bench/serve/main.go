// Command serve measures the requests a second for one point, beside an empty
// net/http handler that is sent the same requests.
//
// The client shares the processors, which would flatter the ratio if it did much
// work. So it only writes prepared bytes, and reads as many as the answer has.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/server"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/trainer/fit"
)

const (
	samples, connections = 250, 16
	// The two servers take turns, so that both meet the same load on the machine.
	turns, turn = 15, 400 * time.Millisecond
)

// rough has kinks, so that the blend keeps a Gaussian process.
var rough = synthetic.Scalar(8, func(x []float64) (y float64) {
	for k, v := range x {
		y += math.Abs(v-0.2) / float64(k+1)
	}
	return y + math.Sqrt(math.Abs(x[0]+x[1]-x[2]))
})

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// counter counts the bytes that are read through it.
type counter struct {
	io.Reader
	bytes int
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += n
	return n, err
}

func rate(address net.Addr, request []byte) float64 {
	var answered atomic.Int64
	var clients sync.WaitGroup
	start := time.Now()
	for range connections {
		clients.Go(func() {
			conn := must(net.Dial("tcp", address.String()))
			defer conn.Close()
			must(conn.Write(request))
			first := &counter{Reader: conn}
			response, err := http.ReadResponse(bufio.NewReader(first), nil)
			if err != nil {
				log.Fatal(err)
			}
			defer response.Body.Close()
			if body := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
				log.Fatalf("%s: %s", response.Status, body)
			}
			for answer := make([]byte, first.bytes); time.Since(start) < turn; answered.Add(1) {
				must(conn.Write(request))
				if must(io.ReadFull(conn, answer)); string(answer[:12]) != "HTTP/1.1 200" {
					log.Fatalf("%s", answer)
				}
			}
		})
	}
	clients.Wait()
	return float64(answered.Load()) / time.Since(start).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func main() {
	m := must(fit.Train(context.Background(), rough.Sample(samples, 1), recipe.Recipe{}, fit.Options{}))
	blend := m.Expansions[0].Blend
	if blend == nil {
		log.Fatal("the default fit gave no blend")
	}
	ours, empty := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { log.Fatal(server.New(m, server.Options{}).Serve(context.Background(), ours)) }()
	go func() { log.Fatal(http.Serve(empty, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))) }()

	point := must(json.Marshal(rough.Fresh(1).Points.RawRowView(0)))
	fmt.Printf("The default blend of %d samples of %d inputs (terms: %d, processes: %d)\n",
		samples, rough.Inputs, m.Manifest.Terms, len(blend.Kernels))
	fmt.Printf("%-28s %10s %10s %6s\n", "", "a second", "empty", "ratio")
	for _, endpoint := range [][2]string{
		{"/v2/models/surrogate/infer", `{"inputs":[{"name":"inputs","shape":[1,8],"datatype":"FP64","data":%s}]}`},
		{"/Evaluate", `{"name":"surrogate","input":[%s],"config":{}}`},
	} {
		body := fmt.Sprintf(endpoint[1], point)
		request := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: "+
			"application/json\r\nContent-Length: %d\r\n\r\n%s", endpoint[0], len(body), body)
		var rates, emptyRates, ratios []float64
		for range turns {
			a, b := rate(ours.Addr(), request), rate(empty.Addr(), request)
			rates, emptyRates, ratios = append(rates, a), append(emptyRates, b), append(ratios, a/b)
		}
		fmt.Printf("%-28s %10.0f %10.0f %5.2fx\n", endpoint[0], median(rates), median(emptyRates), median(ratios))
	}
}
