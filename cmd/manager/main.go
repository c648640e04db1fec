// Command manager runs the surrogate operator.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers"
	"example.com/surrogate-operator/controllers/workload"
)

// version is set by the linker.
var version = "dev"

func main() {
	if err := run(); err != nil {
		slog.Error("The operator cannot run", "err", err)
		os.Exit(1)
	}
}

func run() error {
	options := controllers.Options{Metrics: metrics.Registry}
	base := manager.Options{LeaderElectionID: v1alpha1.ManagedBy, LeaderElectionReleaseOnCancel: true}
	var level slog.Level

	flag.TextVar(&level, "log-level", slog.LevelInfo, "debug, info or error")
	pflag.CommandLine.AddGoFlagSet(flag.CommandLine) // which also has --kubeconfig
	pflag.StringVar(&options.Image, "image", "", "image of the trainer and server pods (required)")
	pflag.StringVar((*string)(&options.ImagePullPolicy), "image-pull-policy", "IfNotPresent",
		"pull policy of those pods")
	pflag.StringSliceVar(&options.ImagePullSecrets, "image-pull-secrets", nil,
		"pull Secrets of those pods, in their own namespaces")
	pflag.StringVar(&options.Namespace, "namespace", "", "watch only this namespace")
	pflag.StringVar(&options.ClusterID, "cluster-id", "",
		"name under which this cluster owns artifacts (default: the UID of --namespace, or of kube-system)")
	pflag.IntVar(&options.MaxConcurrentJobs, "max-concurrent-jobs", 0, "most trainer Jobs at a time; 0 is no cap")
	pflag.BoolVar(&options.DisableCampaigns, "disable-campaigns", false, "start no simulator and no planner")
	pflag.StringSliceVar(&options.AllowedEndpoints, "allowed-endpoints", nil,
		"the only stores that may be named, such as https://*.example.net")
	pflag.DurationVar(&options.StoreTimeout, "store-timeout", 20*time.Second, "longest that a store may be silent")
	pflag.StringSliceVar(&options.WorkloadIdentityNamespaces, "workload-identity-namespaces", nil,
		"namespaces in which a bucket with no Secret is reached with the operator's own identity")
	pflag.StringVar(&options.WorkloadIdentityServiceAccount, "workload-identity-service-account", "surrogate",
		"ServiceAccount of the pods that use workload identity")
	pflag.BoolVar(&base.LeaderElection, "leader-elect", false, "let only one replica work at a time")
	pflag.StringVar(&base.LeaderElectionNamespace, "leader-election-namespace", "",
		"namespace of the lease (default: the pod's)")
	pflag.StringVar(&base.Metrics.BindAddress, "metrics-bind-address", ":8080", "address of /metrics; 0 turns it off")
	pflag.StringVar(&base.HealthProbeBindAddress, "health-probe-bind-address", ":8081",
		"address of /healthz and /readyz; 0 turns them off")
	pflag.StringVar(&base.PprofBindAddress, "pprof-bind-address", "0",
		"address of /debug/pprof, which has no authentication; 0 turns it off")
	showVersion := pflag.Bool("version", false, "print the version")
	pflag.Parse()
	if *showVersion {
		fmt.Println(version)
		return nil
	}

	handler := slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})
	slog.SetDefault(slog.New(handler))
	log.SetLogger(logr.FromSlogHandler(handler))
	klog.SetLogger(log.Log)

	// The heap is mostly a cache that stands still, so collecting sooner costs little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	// The garbage of a large listing must not pass the container's limit. Outside a container there is none to find.
	_, _ = memlimit.Set(memlimit.WithRatio(0.9))

	var withheld []string
	if options.PodEnv, withheld = workload.ProxyEnv(os.Getenv); withheld != nil {
		slog.Warn("Trainers and servers do not get proxy settings that hold a password, since tenants could read it",
			"variables", withheld)
	}

	cluster, err := config.GetConfig()
	if err != nil {
		return err
	}
	ctx := signals.SetupSignalHandler()
	mgr, err := controllers.NewManager(ctx, cluster, base, options)
	if err != nil {
		return err
	}
	err = errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping))
	if err != nil {
		return err
	}
	slog.Info("Starting", "version", version, "image", options.Image)
	return mgr.Start(ctx)
}
