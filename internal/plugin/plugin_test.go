package plugin

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/cli"
	"example.com/surrogate-operator/test/rig"
)

// session is a user at a terminal, with a real operator at work in the cluster.
type session struct {
	*rig.Tenant
	t          *testing.T
	kubeconfig string
}

// try returns standard output followed by standard error, and the exit code.
func (s session) try(stdin string, args ...string) (string, int) {
	var stdout, stderr bytes.Buffer
	root := New("test")
	root.SetArgs(slices.Concat(args[:1], []string{"--kubeconfig", s.kubeconfig, "-n", s.Namespace}, args[1:]))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	code := cli.Execute(root)
	return stdout.String() + stderr.String(), code
}

// expect runs a command line, and requires success or failure, and some words in what it prints.
func (s session) expect(succeeds bool, line string, words ...string) string {
	s.t.Helper()
	output, code := s.try("x2,x1\n0.3,0.5\n", strings.Split(line, " ")...)
	s.t.Logf("kubectl surrogate %s\n%s", line, output)
	if (code == 0) != succeeds {
		s.t.Fatalf("it exited with %d", code)
	}
	for _, word := range words {
		if !strings.Contains(output, word) {
			s.t.Fatalf("it did not print %q", word)
		}
	}
	return output
}

func TestPlugin(t *testing.T) {
	r := rig.New(t)
	s := session{Tenant: r.NewTenant(t), t: t, kubeconfig: filepath.Join(filepath.Dir(r.Kubeconfig), "kubeconfig")}
	t.Chdir(t.TempDir())
	// Neither the keys nor the identity of whoever runs the tests may be found.
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_PROFILE"} {
		t.Setenv(name, "")
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", "none")

	s.expect(false, "status rod", "no Surrogate rod", "--namespace")
	s.Surrogate.Spec.Retrain.QuietPeriod, s.Surrogate.Spec.Retrain.MaxDelay = "1h", "1h"
	s.Create(s.Set, s.Surrogate)
	s.expect(false, "status rood", "it has rod")
	s.expect(true, "status rod --timeout 0", "NotObserved", "operator runs")
	s.expect(false, "retrain rod --wait --timeout 300ms", "no outcome")

	operator := r.Manager(t, io.Discard)
	s.badSamples()
	first := s.firstModel()
	s.conflictingRuns(first)
	s.newSamples(first)
	s.ownKeys()
	s.campaign()

	operator.Kill()
	if output := s.expect(true, "status rod --timeout 300ms", "no operator answers"); strings.Contains(output, "rod is ready") {
		t.Error("old status passes for new")
	}
	s.expect(true, "status rod --as=reader", "As the operator last reported")
}

func (s session) badSamples() {
	s.AwaitReason(v1alpha1.Stalled, v1alpha1.ReasonNoSamples)
	s.expect(true, "status surrogate/rod", "waiting will not help", "NoSamples", "kubectl edit sampleset -n "+s.Namespace+" rod")
	s.expect(false, "logs rod", "no trainer")
	s.expect(false, "predict rod -", "no current model")
	s.expect(true, "history rod -o json", "[]")

	s.Put("runs/a.csv", []byte("x1,x2,g\n1,1,1\n"))
	s.expect(false, "retrain rod --wait", "InvalidSamples", "a.csv", "Mend or remove the file")
	s.expect(true, "logs rod", "a.csv")
}

func (s session) firstModel() v1alpha1.Model {
	s.Land("a")
	s.expect(true, "retrain rod --wait", "is ready, and trained on the latest samples")
	first := s.AwaitModel(40)
	if output := s.expect(true, "status rod", first.URL, "ERROR-BOUND"); strings.Contains(output, "What to do") {
		s.t.Error("a healthy Surrogate has a problem")
	}
	s.expect(true, "logs rod -f", "stored", string(first.Revision))

	output := s.expect(true, "predict rod -", "f\n")
	if got, _ := strconv.ParseFloat(strings.Fields(output)[1], 64); !(math.Abs(got-rig.Smooth(0.5, 0.3)) < 0.01) {
		s.t.Errorf("predicted %g", got)
	}
	page, err := os.ReadFile(strings.TrimSpace(s.expect(true, "report rod")))
	if err != nil || !bytes.Contains(page, []byte(first.Revision)) {
		s.t.Errorf("the report is not that of %s: %v", first.Revision, err)
	}
	s.expect(true, "__complete status ", "rod\n")
	s.expect(true, "__complete report rod --revision ", string(first.Revision))
	s.expect(true, "__complete status --namespace ", "kube-system")
	return first
}

func (s session) conflictingRuns(first v1alpha1.Model) {
	s.Put("runs/mm.csv", rig.Runs("mm", 10, func(x1, x2 float64) float64 { return 1000 * rig.Smooth(x1, x2) }))
	s.expect(false, "retrain rod --wait", "the new one is held", "mm.csv lines 2, 3", "source.exclude", v1alpha1.AcceptAnnotation+"=r")
	rig.Must(s.t, s.Bucket.Delete(s.t.Context(), "runs/mm.csv"))
	held := s.expect(true, "history rod", "Held")
	s.expect(true, "retrain rod --wait", "is ready")
	for _, revision := range regexp.MustCompile(`r[0-9a-f]{12}`).FindAllString(held, -1) {
		if revision != string(first.Revision) {
			rig.Must(s.t, s.Folder().Remove(s.t.Context(), revision))
		}
	}
}

func (s session) newSamples(first v1alpha1.Model) {
	before := s.expect(true, "predict rod -")
	s.Land("b")
	s.AwaitReason(v1alpha1.UpToDate, v1alpha1.ReasonWaitingToTrain)
	s.expect(true, "status rod", "ready, but not up to date", "kubectl surrogate retrain")
	s.expect(true, "retrain rod")
	second := s.AwaitModel(80)

	var history []v1alpha1.HistoryEntry
	rig.Must(s.t, json.Unmarshal([]byte(s.expect(true, "history rod -o json")), &history))
	if len(history) != 2 || !slices.ContainsFunc(history, func(h v1alpha1.HistoryEntry) bool { return h.Revision == second.Revision }) {
		s.t.Errorf("the history is %+v", history)
	}
	s.expect(true, "history rod", "Superseded", string(first.Revision))
	if s.expect(true, "predict rod -") == before || s.expect(true, "predict rod - --revision "+string(first.Revision)) != before {
		s.t.Error("predict does not use the revision asked for")
	}
	s.expect(false, "report rod --revision r000000000000", "history")

	s.Edit(func(surrogate *v1alpha1.Surrogate) { surrogate.Spec.Accuracy.Target = 1e-9 })
	s.AwaitReason(v1alpha1.Stalled, v1alpha1.ReasonTargetMissed)
	if output := s.expect(true, "status rod", "--revision "+string(second.Revision)); strings.Count(output, "What to do") != 1 {
		s.t.Error("one problem must be told once")
	}
	s.Edit(func(surrogate *v1alpha1.Surrogate) { surrogate.Spec.Suspend = true })
	s.expect(false, "retrain rod", "suspended")
}

// ownKeys is a user who may read the two kinds, but no Secret, and cannot reach the endpoint that the cluster uses.
func (s session) ownKeys() {
	s.Create(
		&rbacv1.Role{ObjectMeta: s.Meta("reader"), Rules: []rbacv1.PolicyRule{{APIGroups: []string{v1alpha1.GroupVersion.Group}, Resources: []string{"*"}, Verbs: []string{"get"}}}},
		&rbacv1.RoleBinding{ObjectMeta: s.Meta("reader"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "reader"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "reader"}}},
	)
	s.Await("the role to take effect", func() bool {
		_, code := s.try("", "status", "rod", "--as=reader")
		return code == 0
	})
	s.expect(false, "predict rod - --as=reader", "forbidden", "AWS_ACCESS_KEY_ID")
	for name, value := range s.Store.Secret() {
		s.t.Setenv(name, string(value))
	}
	s.expect(true, "predict rod - --as=reader --endpoint "+s.Store.Endpoint, "f\n")
}

func TestEveryDocumentedReasonHasARemedy(t *testing.T) {
	page, err := os.ReadFile("../../docs/troubleshooting.md")
	rig.Must(t, err)
	rows := regexp.MustCompile("(?m)^\\| `(\\w+)`").FindAllSubmatch(page, -1)
	if len(rows) < 30 {
		t.Fatalf("found only %d reasons", len(rows))
	}
	for _, row := range rows {
		if reason := string(row[1]); remedies[reason] == "" && !slices.Contains(unremarkable, reason) {
			t.Errorf("%s has no remedy", reason)
		}
	}
}
