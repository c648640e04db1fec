package plugin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// finding is one thing that keeps a Surrogate from being all that it should be.
type finding struct {
	reason, message, remedy string
	// files are those to look at, if the message does not name them all.
	files []v1alpha1.BadRuns
}

// diagnose returns the findings, each once, the gravest first.
func diagnose(s *v1alpha1.Surrogate) []finding {
	if !observed(s) {
		return []finding{{
			reason: "NotObserved", message: "any status below is that of an earlier spec",
			remedy: "If this lasts more than a few seconds, check that the operator runs, and watches namespace " +
				s.Namespace + ".",
		}}
	}
	latest := "REVISION"
	held := s.Status.Held
	if held != nil {
		latest = string(held.Revision)
	} else if s.Status.Latest != nil {
		latest = string(s.Status.Latest.Revision)
	}
	in := "-n " + s.Namespace + " "
	fill := strings.NewReplacer(
		"{name}", in+s.Name,
		"{set}", in+s.Spec.SampleSetRef.Name,
		"{pods}", in+"-l "+v1alpha1.NameLabel+"="+v1alpha1.ShortName(s.Name),
		"{latest}", latest,
		"{namespace}", s.Namespace,
	)
	var findings []finding
	add := func(reason, message string, files ...v1alpha1.BadRuns) {
		known := slices.ContainsFunc(findings, func(f finding) bool { return f.reason == reason })
		if !known && !slices.Contains(unremarkable, reason) {
			remedy := cmp.Or(remedies[reason], "See its events: kubectl describe surrogate {name}")
			findings = append(findings, finding{reason, message, fill.Replace(remedy), files})
		}
	}
	if held != nil && held.Conflicts != nil {
		message := fmt.Sprintf("%s is held, since these runs conflict with the rest", held.Revision)
		add(held.Reason, message, held.Conflicts...)
	} else if held.Suspect() {
		add(held.Reason, held.Message)
	}
	gravestFirst := []string{v1alpha1.Ready, v1alpha1.Accurate, v1alpha1.UpToDate, v1alpha1.Training, v1alpha1.Serving}
	for _, kind := range gravestFirst {
		if c := meta.FindStatusCondition(s.Status.Conditions, kind); c != nil {
			add(c.Reason, c.Message)
		}
	}
	if count := s.Status.SetAsideCount; count > 0 {
		message := fmt.Sprintf("files or runs that the last training left out: %d", count)
		add(v1alpha1.ReasonFilesSetAside, message, s.Status.SetAside...)
	}
	return findings
}

// unremarkable are the reasons that need no word: all is well, or another condition says more.
var unremarkable = []string{
	v1alpha1.ReasonListed, v1alpha1.ReasonModelCurrent, v1alpha1.ReasonTargetMet, v1alpha1.ReasonNoTarget,
	v1alpha1.ReasonLatestSamples, v1alpha1.ReasonNoModel, v1alpha1.ReasonIdle, v1alpha1.ReasonStarting,
	v1alpha1.ReasonRunning, v1alpha1.ReasonAvailable,
}

const (
	editSource    = "Correct the bucket's settings: kubectl edit sampleset {set}, or spec.artifacts of the Surrogate."
	editSpec      = "Correct the setting: kubectl edit surrogate {name}, or kubectl edit sampleset {set}"
	mendOrExclude = "Mend or remove the files, or list them in source.exclude: kubectl edit sampleset {set}"
	accept        = "kubectl annotate --overwrite surrogate {name} " + v1alpha1.AcceptAnnotation + "={latest}"
	addSamples    = "Add samples to the bucket. Training then starts by itself."
	triedAgain    = "Nothing: it is tried again. To try now: kubectl surrogate retrain {name}"
	describePod   = "See the pod's events: kubectl describe pods {pods}"
	mendFile      = "Mend or remove the file, or correct the SampleSet. Training then starts by itself. " +
		"`surrogate fit -f` tries manifests on your own machine."
)

// remedies say what to do next. The condition's message has already said what is wrong.
var remedies = map[string]string{
	v1alpha1.ReasonNoSamples: "Upload samples, or correct url or include: kubectl edit sampleset {set}",
	v1alpha1.ReasonSampleSetNotFound: "Apply the SampleSet, or correct spec.sampleSetRef. " +
		"These exist: kubectl get samplesets -n {namespace}",
	v1alpha1.ReasonSecretNotFound: "Create it: kubectl create secret generic -n {namespace} SECRET " +
		"--from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...",
	string(store.InvalidCredentials): "Update the Secret that secretRef names. It is read again by itself.",
	string(store.Expired): "Put new keys and a new session token in the Secret that secretRef names. " +
		"It is read again by itself.",
	string(store.Full): "Make room in the bucket, or lower spec.historyLimit. It is tried again.",
	string(store.AccessDenied): "Name in secretRef keys that may list and read the samples, " +
		"and list, read, write and delete the artifacts.",
	string(store.BucketNotFound):  editSource,
	string(store.InvalidLocation): editSource,
	string(store.TooLarge):        editSource,
	string(store.EndpointRefused): "Use another endpoint, " +
		"or ask the operator's administrator to list this one in --allowed-endpoints.",
	string(store.UntrustedCertificate): "Add the store's certificate authority to the Secret, as ca.crt.",
	string(store.Unavailable): "Check the store, and that the operator and the trainer's pods may reach it. " +
		"It is tried again.",
	string(store.NotFound): triedAgain,
	string(store.Changed):  triedAgain,

	string(fault.InvalidSpec):    editSpec,
	string(fault.LimitExceeded):  editSpec,
	string(fault.InvalidSamples): mendFile,
	string(fault.InvalidGram):    mendFile,
	string(fault.TooFewSamples):  addSamples,
	request.ReasonSuperseded:     "Nothing: the files as they are now will be trained on.",

	v1alpha1.ReasonTraining:       "Wait, or watch it: kubectl surrogate logs -f {name}",
	v1alpha1.ReasonWaitingToTrain: "Wait, or start now: kubectl surrogate retrain {name}",
	v1alpha1.ReasonAtCapacity: "Wait for its turn, " +
		"or ask the operator's administrator to raise --max-concurrent-jobs.",
	v1alpha1.ReasonQueued: "Wait, or check the queue that holds it.",
	v1alpha1.ReasonJobRefused: "Lower spec.trainer.resources, or have the limit raised: " +
		"kubectl describe resourcequotas,limitranges -n {namespace}",
	v1alpha1.ReasonNameTaken: "Delete the other object, or give the Surrogate another name.",
	v1alpha1.ReasonUnschedulable: "Ask for less in resources, or correct nodeSelector and tolerations: " +
		"kubectl edit surrogate {name}",
	v1alpha1.ReasonImagePullFailed: "Add the image's pull Secret to this namespace, " +
		"or ask the operator's administrator to correct --image.",
	v1alpha1.ReasonCannotStart: describePod,
	v1alpha1.ReasonOutOfMemory: "Raise spec.trainer.resources.limits.memory, which trains it again: " +
		"kubectl edit surrogate {name}",
	v1alpha1.ReasonDeadlineExceeded: "Raise spec.trainer.deadline or the CPU limit, which trains it again: " +
		"kubectl edit surrogate {name}",
	v1alpha1.ReasonEvicted: triedAgain,
	v1alpha1.ReasonTrainerFailed: "It is tried again. " +
		"If that does not help, read its log: kubectl surrogate logs {name}",

	v1alpha1.ReasonTargetMissed: "Add samples, or raise the target. " +
		"To see what limits the model: kubectl surrogate report {name} --revision {latest}",
	v1alpha1.ReasonNoBound: addSamples,
	v1alpha1.ReasonUnknownOutput: "Correct the name in spec.accuracy.outputs, where letter case counts: " +
		"kubectl edit surrogate {name}",
	v1alpha1.ReasonBoundRefuted: "Trust only the larger error shown here. " +
		"Find out whether the new samples cover a new region, or the simulator has changed.",
	v1alpha1.ReasonRegressed: "Look for bad runs among the new files: " +
		"kubectl surrogate report {name} --revision {latest}. To take it anyway: " + accept,
	v1alpha1.ReasonConflictingRuns: mendOrExclude + ". If the runs are right: " + accept,
	v1alpha1.ReasonFilesSetAside:   mendOrExclude,
	v1alpha1.ReasonNoSkill: "Look for bad runs or a missing input, or add samples. " +
		"To see the fit: kubectl surrogate report {name}",
	v1alpha1.ReasonWriteConflict: "Find out what else writes to the Surrogate or to its folder in the bucket. " +
		"It is tried again.",
	v1alpha1.ReasonOperatorError: "It is tried again. If it lasts, show the message to the operator's administrator.",
	v1alpha1.ReasonPinned: "To follow the samples again: " +
		`kubectl patch surrogate {name} --type merge -p '{"spec":{"pin":null}}'`,
	v1alpha1.ReasonSuspended:  `To resume: kubectl patch surrogate {name} --type merge -p '{"spec":{"suspend":false}}'`,
	v1alpha1.ReasonInvalidPin: "Set spec.pin to a stored revision: kubectl surrogate history {name}",
	v1alpha1.ReasonNotOwner: "Give each cluster its own spec.artifacts.url, " +
		"or move ownership with the annotation " + v1alpha1.OwnerAnnotation + ".",
	v1alpha1.ReasonArtifactCorrupt: "It is trained anew. " +
		"Find out what else writes to its folder, such as a lifecycle rule.",
	v1alpha1.ReasonNewerFormat: "Upgrade the operator.",

	v1alpha1.ReasonRollingOut:   "Wait for the new servers: kubectl get pods -w {pods}",
	v1alpha1.ReasonScaledToZero: "To serve the model, raise spec.serving.replicas.",
	v1alpha1.ReasonServerFailed: "Check spec.serving.secretRef and the memory limit, and read the log: " +
		"kubectl surrogate logs --servers {name}",
	v1alpha1.ReasonServerRefused: "Make room for the servers and one more: " +
		"kubectl describe resourcequotas,limitranges -n {namespace}",
}
