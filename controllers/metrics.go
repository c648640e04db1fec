package controllers

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
)

var metricLabels = []string{"namespace", "name"}

func gauge(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, metricLabels, nil)
}

var (
	conditionGauges = map[string]*prometheus.Desc{
		v1alpha1.Ready:    gauge("surrogate_ready", "1 if a current model exists for the spec and meets its target."),
		v1alpha1.Stalled:  gauge("surrogate_stalled", "1 if it takes a new spec or new samples to become ready."),
		v1alpha1.UpToDate: gauge("surrogate_up_to_date", "1 if the current model was trained on the latest samples."),
	}
	boundGauge = gauge("surrogate_error_bound",
		"Relative error bound of the output that is furthest from its target.")
	targetGauge   = gauge("surrogate_error_target", "Relative target of that output.")
	samplesGauge  = gauge("surrogate_samples", "Distinct points that the model was trained on.")
	setAsideGauge = gauge("surrogate_set_aside_files", "Files and single runs that the last training left out.")
	heldGauge     = gauge("surrogate_revision_held",
		"1 if the last revision is held for conflicting runs or a regression.")
	servingGauge = gauge("surrogate_serving",
		"1 if a server answers, and none fails to start. Absent where none is wanted.")
	ageGauge = gauge("surrogate_model_age_seconds", "Time since the current model was trained.")
)

// metrics reads its gauges from the cached statuses when it is scraped, so that they cannot go out of step.
type metrics struct {
	cache          client.Reader
	registry       prometheus.Registerer
	runs, failures *prometheus.CounterVec
}

func newMetrics(cache client.Reader, registry prometheus.Registerer) *metrics {
	return &metrics{
		cache:    cache,
		registry: registry,
		runs: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "surrogate_training_runs_total", Help: "Trainer Jobs created.",
		}, metricLabels),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "surrogate_training_failures_total", Help: "Trainer Jobs that failed.",
		}, []string{"namespace", "name", "reason"}),
	}
}

func (m *metrics) Start(ctx context.Context) error { return expose(ctx, m.registry, m) }

// expose registers a collector for as long as this replica leads, so that no series is reported twice.
func expose(ctx context.Context, registry prometheus.Registerer, collector prometheus.Collector) error {
	if err := registry.Register(collector); err != nil {
		return err
	}
	<-ctx.Done()
	registry.Unregister(collector)
	return nil
}

func (m *metrics) started(key client.ObjectKey) {
	m.runs.WithLabelValues(key.Namespace, key.Name).Inc()
}

func (m *metrics) failed(key client.ObjectKey, reason string) {
	m.failures.WithLabelValues(key.Namespace, key.Name, reason).Inc()
}

func (m *metrics) forget(key client.ObjectKey) {
	m.runs.DeleteLabelValues(key.Namespace, key.Name)
	m.failures.DeletePartialMatch(prometheus.Labels{"namespace": key.Namespace, "name": key.Name})
}

func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	m.runs.Describe(out)
	m.failures.Describe(out)
	gauges := append(slices.Collect(maps.Values(conditionGauges)),
		boundGauge, targetGauge, samplesGauge, ageGauge, setAsideGauge, heldGauge, servingGauge)
	for _, desc := range gauges {
		out <- desc
	}
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	m.runs.Collect(out)
	m.failures.Collect(out)
	var list v1alpha1.SurrogateList
	if err := m.cache.List(context.Background(), &list, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(boundGauge, err)
	}
	for i := range list.Items {
		s := &list.Items[i]
		emit := func(desc *prometheus.Desc, value *float64) {
			if value != nil {
				out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, *value, s.Namespace, s.Name)
			}
		}
		for kind, desc := range conditionGauges {
			emit(desc, truth(meta.IsStatusConditionTrue(s.Status.Conditions, kind)))
		}
		emit(setAsideGauge, new(float64(s.Status.SetAsideCount)))
		emit(heldGauge, truth(s.Status.Held.Suspect()))
		if c := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.Serving); c != nil &&
			c.Reason != v1alpha1.ReasonNoModel && c.Reason != v1alpha1.ReasonScaledToZero {
			emit(servingGauge, truth(c.Status == metav1.ConditionTrue && !s.Status.ServersFailing()))
		}
		if summary := s.Status.Summary; summary != nil {
			emit(boundGauge, summary.ErrorBound)
			emit(targetGauge, summary.Target)
			emit(samplesGauge, new(float64(summary.Samples)))
		}
		if current := s.Status.Current; current != nil {
			emit(ageGauge, new(time.Since(current.TrainedAt.Time).Seconds()))
		}
	}
}

func truth(holds bool) *float64 {
	if holds {
		return new(1.0)
	}
	return new(0.0)
}
