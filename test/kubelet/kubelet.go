// Package kubelet stands in for the scheduler and the kubelet where there is no container runtime.
// It runs the pod of each Job as processes, with the pod's own arguments and environment, and reports
// its exit code, termination message and log. Every volume is an empty folder.
// Limits and other kinds of pod are left out.
package kubelet

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// Options say where a Kubelet finds programs and keeps files.
type Options struct {
	// Bin stands for the image: a pod's command is looked up in it by its base name.
	Bin string
	// Dir is an existing folder for the pods' logs and termination messages.
	Dir string
}

// Kubelet is a node that runs pods as processes.
type Kubelet struct {
	client  kubernetes.Interface
	options Options
	node    string

	understudy atomic.Pointer[func(*corev1.Pod) bool]

	mu        sync.Mutex
	processes map[types.NamespacedName]*os.Process
	// lost holds the names of the pods of which nothing more is reported.
	lost sync.Map
}

// New returns a Kubelet that does nothing until it is Run.
func New(client kubernetes.Interface, o Options) *Kubelet {
	return &Kubelet{client: client, options: o, processes: map[types.NamespacedName]*os.Process{}}
}

// Run runs pods until ctx ends, and returns when their processes have.
func (k *Kubelet) Run(ctx context.Context) error {
	logs := httptest.NewTLSServer(k.logHandler())
	defer logs.Close()
	if err := k.register(ctx, logs.Listener.Addr().(*net.TCPAddr)); err != nil {
		return fmt.Errorf("registering the node: %w", err)
	}

	var pods sync.WaitGroup
	defer pods.Wait()
	stop := map[types.UID]context.CancelFunc{} // the informer calls its handlers one at a time
	observe := func(object any) {
		pod := object.(*corev1.Pod)
		if stop[pod.UID] == nil && pod.Spec.NodeName == "" && len(pod.Spec.SchedulingGates) == 0 {
			deleted, cancel := context.WithCancel(ctx)
			stop[pod.UID] = cancel
			pods.Go(func() { k.own(ctx, deleted, pod) })
		}
		if cancel := stop[pod.UID]; cancel != nil && pod.DeletionTimestamp != nil {
			cancel()
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewFilteredListWatchFromClient(k.client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll,
			func(o *metav1.ListOptions) { o.LabelSelector = batchv1.JobNameLabel }),
		ObjectType: &corev1.Pod{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    observe,
			UpdateFunc: func(_, object any) { observe(object) },
			DeleteFunc: func(object any) {
				if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
					object = missed.Obj
				}
				if uid := object.(*corev1.Pod).UID; stop[uid] != nil {
					stop[uid]()
					delete(stop, uid)
				}
			},
		},
	})
	informer.RunWithContext(ctx)
	return nil
}

// Understudy offers each pod to a function first, for studies of more pods than there is time to start.
// A pod for which it returns true has succeeded.
func (k *Kubelet) Understudy(play func(*corev1.Pod) bool) { k.understudy.Store(&play) }

// Running lists the pods whose first container has started and not ended.
func (k *Kubelet) Running() []types.NamespacedName {
	k.mu.Lock()
	defer k.mu.Unlock()
	var pods []types.NamespacedName
	for pod := range k.processes {
		pods = append(pods, pod)
	}
	return pods
}

// Kill ends a pod's first container with SIGKILL, and reports whether it was running.
func (k *Kubelet) Kill(pod types.NamespacedName) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	process := k.processes[pod]
	return process != nil && process.Kill() == nil
}

// Lose is Kill as the death of a node does it: nothing more is reported of the pod, and its deletion never ends.
func (k *Kubelet) Lose(pod types.NamespacedName) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	process := k.processes[pod]
	if process != nil {
		k.lost.Store(pod, true)
		_ = process.Kill() // It may have just ended, which no one will hear of either.
	}
	return process != nil
}

// register creates the Node, which tells the API server where to ask for logs.
func (k *Kubelet) register(ctx context.Context, logs *net.TCPAddr) error {
	node, err := k.client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "stand-in-"},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: logs.IP.String()}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(logs.Port)}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	k.node = node.Name
	return nil
}

func (k *Kubelet) logHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, os.DirFS(k.options.Dir),
			r.PathValue("namespace")+"_"+r.PathValue("pod")+"_"+r.PathValue("container")+".log")
	})
	return mux
}

func (k *Kubelet) file(pod *corev1.Pod, extension string) string {
	return filepath.Join(k.options.Dir, pod.Namespace+"_"+pod.Name+extension)
}
