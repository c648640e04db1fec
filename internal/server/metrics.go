package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/surrogate-operator/model/manifest"
)

type metrics struct {
	registry             *prometheus.Registry
	requests             *prometheus.CounterVec
	seconds              *prometheus.HistogramVec
	points, extrapolated prometheus.Counter
}

func newMetrics(name string, m *manifest.Manifest) *metrics {
	const prefix = "surrogate_server_"
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: prefix + "model_info", Help: "The model that is served.",
		ConstLabels: prometheus.Labels{"model": name, "revision": m.Revision},
	}).Set(1)
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "requests_total", Help: "Requests, by endpoint and HTTP status.",
		}, []string{"endpoint", "code"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: prefix + "request_duration_seconds", Help: "Time from a request's headers to its answer.",
			Buckets: prometheus.ExponentialBuckets(25e-6, 4, 11),
		}, []string{"endpoint"}),
		points: add.NewCounter(prometheus.CounterOpts{Name: prefix + "points_total", Help: "Points evaluated."}),
		extrapolated: add.NewCounter(prometheus.CounterOpts{
			Name: prefix + "extrapolated_points_total", Help: "Points evaluated outside the trained range.",
		}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// meter holds the series of one endpoint, so that a request need not look them up.
type meter struct {
	succeeded prometheus.Counter
	byCode    *prometheus.CounterVec
	seconds   prometheus.Observer
}

func (m *metrics) endpoint(name string) meter {
	byCode := m.requests.MustCurryWith(prometheus.Labels{"endpoint": name})
	return meter{succeeded: byCode.WithLabelValues("200"), byCode: byCode, seconds: m.seconds.WithLabelValues(name)}
}

func (m meter) record(status int, elapsed time.Duration) {
	m.seconds.Observe(elapsed.Seconds())
	if status == http.StatusOK {
		m.succeeded.Inc()
	} else {
		m.byCode.WithLabelValues(strconv.Itoa(status)).Inc()
	}
}
