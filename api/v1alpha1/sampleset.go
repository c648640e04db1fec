package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/recipe"
)

// SampleSet is a folder of a simulator's results, and how to read them.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=surrogate-operator
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Files",type=integer,JSONPath=`.status.files`
// +kubebuilder:printcolumn:name="Bytes",type=integer,JSONPath=`.status.bytes`
// +kubebuilder:printcolumn:name="Changed",type=date,JSONPath=`.status.lastChangeTime`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.spec.source.url`,priority=1
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type SampleSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SampleSetSpec `json:"spec"`
	// +kubebuilder:default={}
	// +optional
	Status SampleSetStatus `json:"status,omitzero"`
}

// SampleSetList is a list of SampleSets.
//
// +kubebuilder:object:root=true
type SampleSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SampleSet `json:"items"`
}

// SampleSetSpec says where the samples are, and which columns are inputs and outputs.
type SampleSetSpec struct {
	// Source is where the sample files are.
	Source Source `json:"source"`
	// Interval is the time between two listings of the source. The default is 30s.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be at least 1s"
	Interval Duration `json:"interval,omitempty"`

	recipe.Samples `json:",inline"`
}

// IntervalOrDefault returns the time between two listings.
func (s SampleSetSpec) IntervalOrDefault() time.Duration { return s.Interval.or(30 * time.Second) }

// Source is a folder of sample files, or one file.
type Source struct {
	Bucket `json:",inline"`
	// Include lists patterns for the sample files, relative to the URL. "**"
	// crosses folders. The default is every file of a known format.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	Include []string `json:"include,omitempty"`
	// Exclude lists patterns for files that are no samples, though include matches them.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	Exclude []string `json:"exclude,omitempty"`
}

// Bucket is a place in an S3 store, and the way to reach it.
type Bucket struct {
	// URL is s3://BUCKET/PATH.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^s3://[A-Za-z0-9][A-Za-z0-9._-]{1,61}[A-Za-z0-9](/.*)?$`
	URL string `json:"url"`
	// Endpoint is the store's address, such as https://s3.example.net. The default is AWS.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?#[:space:]]+/?$')",message="must be https://HOST[:PORT], or http://HOST[:PORT] for a store without TLS, with no path and no keys"
	Endpoint string `json:"endpoint,omitempty"`
	// Region is the bucket's region. By default the store is asked.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_-]+$`
	Region string `json:"region,omitempty"`
	// SecretRef names a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY,
	// and optionally AWS_SESSION_TOKEN and ca.crt. Without one, access is
	// anonymous, or by workload identity where the administrator allows it.
	SecretRef *Reference `json:"secretRef,omitempty"`
}

// Reference names an object in the same namespace.
type Reference struct {
	// Name is the object's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
}

// SampleSetStatus is what the last listing found.
type SampleSetStatus struct {
	Progress `json:",inline"`
	// Revision is a digest of the files' names, sizes and ETags.
	// +kubebuilder:validation:MaxLength=80
	Revision string `json:"revision,omitempty"`
	// Files is the number of files.
	Files int64 `json:"files,omitempty"`
	// Bytes is their total size.
	Bytes int64 `json:"bytes,omitempty"`
	// LastChangeTime is when the revision was first seen.
	LastChangeTime *metav1.Time `json:"lastChangeTime,omitempty"`
}

// Progress is the part of status that every kind has.
type Progress struct {
	// ObservedGeneration is the generation that this status describes.
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions say what state the object is in, and why.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// LastHandledReconcileAt echoes the annotation surrogate.dev/reconcile-requested-at.
	// +kubebuilder:validation:MaxLength=256
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`
}
