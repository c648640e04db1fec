// Package scale measures the operator, as a process, with many resources and with many objects. It needs Linux.
//
//	go test ./bench/scale -bench . -benchtime 1x -timeout 20m
package scale

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/internal/store/storetest"
	"example.com/surrogate-operator/test/rig"
	"example.com/surrogate-operator/test/sandbox"
)

const interval = 30 * time.Second

var profiles = flag.String("profiles", "", "a folder for the operator's CPU and heap profiles")

// operator is a manager process under measurement.
type operator struct {
	sandbox.Process
	b *testing.B
	// metrics and pprof are addresses.
	metrics, pprof string
}

func startOperator(b *testing.B, r *rig.Rig, flags ...string) operator {
	ports, err := storetest.FreePorts(2)
	rig.Must(b, err)
	o := operator{b: b, metrics: "127.0.0.1:" + ports[0], pprof: "127.0.0.1:" + ports[1]}
	flags = append(flags, "--metrics-bind-address="+o.metrics, "--pprof-bind-address="+o.pprof)
	o.Process = r.Manager(b, io.Discard, flags...)
	started := func(context.Context) (bool, error) {
		text, err := fetch(o.metrics + "/metrics")
		return err == nil && bytes.Contains(text, []byte(`max_concurrent_reconciles{controller="surrogate"}`)), nil
	}
	rig.Must(b, wait.PollUntilContextTimeout(b.Context(), 20*time.Millisecond, time.Minute, true, started))
	return o
}

func fetch(address string) ([]byte, error) {
	response, err := http.Get("http://" + address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// profile takes one, and keeps it if it was asked for.
func (o operator) profile(query, name string) {
	data, err := fetch(o.pprof + "/debug/pprof/" + query)
	if err == nil && *profiles != "" {
		err = os.WriteFile(filepath.Join(*profiles, name+".pprof"), data, 0o600)
	}
	if err != nil {
		o.b.Log(err)
	}
}

// total adds up those of its series whose names and labels have all the words. There must be one, or a renamed
// metric would pass for a count of zero.
func (o operator) total(words ...string) (sum float64) {
	text, err := fetch(o.metrics + "/metrics")
	rig.Must(o.b, err)
	found := false
	for line := range strings.Lines(string(text)) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(series, word) }) {
			number, err := strconv.ParseFloat(value, 64)
			rig.Must(o.b, err)
			sum, found = sum+number, true
		}
	}
	if !found {
		o.b.Fatalf("the operator has no series with %q", words)
	}
	return sum
}

// usage returns the peak of its resident memory in MiB, and its CPU time in seconds.
func (o operator) usage() (peak, cpu float64) {
	process, err := procfs.NewProc(o.Pid)
	rig.Must(o.b, err)
	status, err := process.NewStatus()
	rig.Must(o.b, err)
	stat, err := process.Stat()
	rig.Must(o.b, err)
	return float64(status.VmHWM) / (1 << 20), stat.CPUTime()
}

// requests counts its reads and writes of the API server.
func (o operator) requests() (reads, writes int) {
	reads = int(o.total("rest_client_requests_total", `method="GET"`))
	return reads, int(o.total("rest_client_requests_total")) - reads
}

func inParallel(b *testing.B, count int, do func(i int) error) {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	rig.Must(b, group.Wait())
}

type figures struct{ peak, seconds, cpu float64 }

// BenchmarkPairs applies 100 and then 1,000 pairs, each trained by a Job of its own.
func BenchmarkPairs(b *testing.B) {
	r := rig.New(b)
	few, many := pairs(b, r, 100), pairs(b, r, 1000)
	fmt.Printf("1,000 over 100: memory %.1fx, time to Ready %.1fx, operator's CPU time %.1fx\n", many.peak/few.peak, many.seconds/few.seconds, many.cpu/few.cpu)
}

func pairs(b *testing.B, r *rig.Rig, count int) figures {
	n := r.NewTenant(b)
	n.Land("a")
	n.Patience = 20 * time.Minute
	n.Set.Spec.Source.Endpoint, n.Set.Spec.Interval = r.Store.Endpoint, "1h" // so that the time is that of the work, not of polls
	o := startOperator(b, r, "--namespace="+n.Namespace, "--max-concurrent-jobs=8")
	defer o.Kill()

	if *profiles != "" {
		go o.profile(fmt.Sprint("profile?seconds=", count/5), fmt.Sprint("pairs-", count))
	}
	began := time.Now()
	inParallel(b, count, func(i int) error {
		set, surrogate, name := n.Set.DeepCopy(), n.Surrogate.DeepCopy(), fmt.Sprint("pair-", i)
		set.Name, surrogate.Name, surrogate.Spec.SampleSetRef.Name = name, name, name
		return errors.Join(r.Client.Create(b.Context(), set), r.Client.Create(b.Context(), surrogate))
	})
	for i := range count {
		n.Surrogate.Name = fmt.Sprint("pair-", i)
		n.AwaitModel(40)
	}
	f := figures{seconds: time.Since(began).Seconds()}
	_, f.cpu = o.usage()
	// Unlike times, these do not depend on what else the machine is doing.
	reads, writes := o.requests()
	each := func(total float64) float64 { return total / float64(count) }
	fmt.Printf("%d pairs, for each: %.1f reconciles, %.1f API reads, %.1f writes, and %.2f MiB allocated\n", count,
		each(o.total("controller_runtime_reconcile_total")), each(float64(reads)), each(float64(writes)),
		each(o.total("go_memstats_alloc_bytes_total")/(1<<20)))

	inParallel(b, count, func(i int) error {
		set := &v1alpha1.SampleSet{ObjectMeta: n.Meta(fmt.Sprint("pair-", i))}
		return r.Client.Patch(b.Context(), set, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"interval":%q}}`, interval)))
	})
	for i := range count {
		n.Set.Name = fmt.Sprint("pair-", i)
		n.Await("the new interval", func() bool { return n.Get(n.Set) && n.Set.Status.ObservedGeneration == n.Set.Generation })
	}
	_, busy := o.usage()
	reads, writes = o.requests()
	time.Sleep(interval + interval/10)
	laterReads, laterWrites := o.requests()
	peak, cpu := o.usage()
	f.peak = peak
	fmt.Printf("%d pairs: Ready in %.0f s, with %.1f s of the operator's CPU; peak memory %.0f MiB; one idle poll of all took %.1f s of CPU, %d API reads and %d writes\n",
		count, f.seconds, f.cpu, f.peak, cpu-busy, laterReads-reads, laterWrites-writes)
	return f
}

// BenchmarkBystanders starts the operator before and after 30,000 Secrets and Pods are made that are none of its business.
func BenchmarkBystanders(b *testing.B) {
	r := rig.New(b)
	peak := func() float64 {
		n := r.NewTenant(b)
		o := startOperator(b, r)
		defer o.Kill()
		n.Land("a")
		n.Create(n.Set, n.Surrogate)
		n.AwaitModel(40)
		peak, _ := o.usage()
		return peak
	}
	before := peak()
	inParallel(b, 30000, func(i int) error {
		name := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: fmt.Sprint("other-", i)}
		if i%2 == 0 {
			return r.Client.Create(b.Context(), &corev1.Secret{ObjectMeta: name, Data: map[string][]byte{"key": make([]byte, 1024)}})
		}
		return r.Client.Create(b.Context(), &corev1.Pod{ObjectMeta: name, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a"}}}})
	})
	after := peak()
	fmt.Printf("peak memory %.0f MiB alone, and %.0f MiB beside 30,000 Secrets and Pods: %.2fx\n", before, after, after/before)
}

// BenchmarkObjects trains on 100 and on 100,000 files of one run each.
func BenchmarkObjects(b *testing.B) {
	r := rig.New(b)
	for _, count := range []int{100, 100_000} {
		n := r.NewTenant(b)
		n.Set.Spec.Source.Endpoint, n.Set.Spec.Interval = r.Store.Endpoint, "1h"
		inParallel(b, count, func(i int) error {
			name := fmt.Sprintf("runs/%03d/%06d.csv", i/1000, i)
			return n.Bucket.Put(b.Context(), name, rig.Runs(name, 1, rig.Smooth), store.Condition{})
		})
		o := startOperator(b, r, "--namespace="+n.Namespace)
		began := time.Now()
		n.Patience = 10 * time.Minute
		n.Create(n.Set, n.Surrogate)
		n.AwaitModel(int64(count))
		seconds := time.Since(began).Seconds()
		peak, cpu := o.usage()
		o.Kill()
		n.Get(n.Set)
		status, err := json.Marshal([]any{n.Set.Status, n.Surrogate.Status})
		rig.Must(b, err)
		fmt.Printf("%d objects: Ready in %.1f s, with %.1f s of the operator's CPU; peak memory %.0f MiB; the two statuses have %d bytes\n", n.Set.Status.Files, seconds, cpu, peak, len(status))
	}
}

// BenchmarkLargestListing has two Surrogates start their Jobs on as many objects as a folder may hold, with names
// as long as they may then be, within the chart's memory limit. The objects are made up by the proxy, so the trainers then fail.
func BenchmarkLargestListing(b *testing.B) {
	r := rig.New(b)
	n := r.NewTenant(b)
	n.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, real http.Handler) {
		if r.URL.Query().Get("prefix") != "runs/" {
			real.ServeHTTP(w, r)
			return
		}
		const page = 1000
		from, _ := strconv.Atoi(r.URL.Query().Get("continuation-token"))
		answer := fmt.Appendf(nil, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>", from+page < store.MaxObjects, from+page)
		for i := from; i < from+page; i++ {
			answer = fmt.Appendf(answer, "<Contents><Key>runs/%04d/%087d.csv</Key><Size>90</Size><ETag>%032x</ETag></Contents>", i/page, i, i)
		}
		_, _ = w.Write(append(answer, "</ListBucketResult>"...))
	})
	limit := chartMemoryLimit(b)
	b.Setenv("GOMEMLIMIT", strconv.Itoa(limit*9/10)) // as the manager sets it in a container
	o := startOperator(b, r, "--namespace="+n.Namespace)
	n.Set.Spec.Interval, n.Patience = "1h", 10*time.Minute
	other := n.Surrogate.DeepCopy()
	other.Name = "other"
	began := time.Now()
	n.Create(n.Set, n.Surrogate, other)
	for _, n.Surrogate = range []*v1alpha1.Surrogate{n.Surrogate, other} {
		n.Await("a Job", func() bool {
			return n.Get(&batchv1.Job{ObjectMeta: n.Meta(v1alpha1.TrainerName(n.Surrogate.Name))})
		})
	}
	peak, cpu := o.usage()
	fmt.Printf("%d objects: both Jobs started in %.0f s, with %.0f s of the operator's CPU; peak memory %.0f of %d MiB\n", store.MaxObjects, time.Since(began).Seconds(), cpu, peak, limit>>20)
	if peak > float64(limit>>20) {
		b.Error("the operator would have been killed in its container")
	}
}

// chartMemoryLimit returns the operator's, in bytes.
func chartMemoryLimit(b *testing.B) int {
	text, err := os.ReadFile("../../charts/surrogate-operator/values.yaml")
	rig.Must(b, err)
	var values struct{ Resources corev1.ResourceRequirements }
	rig.Must(b, yaml.Unmarshal(text, &values))
	return int(values.Resources.Limits.Memory().Value())
}
