package controllers

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
)

var campaignGauges = [...]*prometheus.Desc{
	gauge("surrogate_campaign_ready", "1 if the goal is met."),
	gauge("surrogate_campaign_stalled", "1 if it has stopped short of its goal, and is not suspended."),
	gauge("surrogate_campaign_runs", "Finished runs, failed ones included."),
	gauge("surrogate_campaign_failed_runs", "Runs that gave no outputs."),
	gauge("surrogate_campaign_running", "Runs that are under way."),
	gauge("surrogate_campaign_max_runs", "The most runs that the Campaign may ever make."),
}

// campaignValues are in the order of campaignGauges.
func campaignValues(c *v1alpha1.Campaign) [len(campaignGauges)]int32 {
	s := &c.Status
	var ready, stalled int32
	if meta.IsStatusConditionTrue(s.Conditions, v1alpha1.Ready) {
		ready = 1
	}
	if meta.IsStatusConditionTrue(s.Conditions, v1alpha1.Stalled) && !c.Spec.Suspend {
		stalled = 1
	}
	return [...]int32{ready, stalled, s.Runs, s.Failed, s.Running, c.Spec.MaxRuns}
}

// campaignMetrics reads its gauges from the cached Campaigns when it is scraped.
type campaignMetrics struct {
	cache    client.Reader
	registry prometheus.Registerer
}

func (m campaignMetrics) Start(ctx context.Context) error { return expose(ctx, m.registry, m) }

func (campaignMetrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range campaignGauges {
		out <- desc
	}
}

func (m campaignMetrics) Collect(out chan<- prometheus.Metric) {
	var list v1alpha1.CampaignList
	if err := m.cache.List(context.Background(), &list, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(campaignGauges[0], err)
	}
	for i := range list.Items {
		c := &list.Items[i]
		for k, value := range campaignValues(c) {
			gauge := campaignGauges[k]
			out <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, float64(value), c.Namespace, c.Name)
		}
	}
}
