// Package campaign is what a Campaign keeps in the bucket, and the decision that is made from it.
// The operator and `surrogate run` share both. It has no numerics.
//
// Below the SampleSet's URL, in campaigns/NAMESPACE/NAME/:
//
//	.ledger/ledger.json                the runs that are under way, and the counts; only the decider writes it
//	.ledger/request.json               what the planner was last asked
//	.ledger/plan-N.json                the planner's answer, with the next points; written only if absent
//	run-N/results/...                  the simulator's files, as it wrote them
//	run-N/simulator.log                the end of what it printed
//	run-N/failure.log                  why the run failed, if it did
//	run-N/surrogate-point.json         its inputs; written last, so the run has finished once this exists
//
// The ledger is a summary of the plans and the runs. If it is lost, it is rebuilt from them.
package campaign

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

const (
	ledgerName  = "ledger.json"
	requestName = "request.json"
)

// maxDocument is the most bytes of a ledger, a request or a plan.
const maxDocument = 32 << 20

// Folder is one Campaign's part of the samples.
type Folder struct {
	Store store.Store
	Key   string
}

// Locate returns the folder of a Campaign, given that of the samples.
func Locate(samples store.Location, namespace, name string) store.Location {
	samples.URL = store.Prefix(samples.URL) + request.Campaigns + namespace + "/" + name + "/"
	return samples
}

// Private returns the key of a file that is no part of any run.
func (f Folder) Private(name string) string { return store.Prefix(f.Key) + ".ledger/" + name }

func (f Folder) read(ctx context.Context, key, etag string, into any) error {
	data, err := store.Read(ctx, f.Store, key, etag, maxDocument)
	if err == nil && json.Unmarshal(data, into) != nil {
		return manifest.Corruptf("%s is damaged", f.Store.URL(key))
	}
	return err
}

func (f Folder) write(ctx context.Context, key string, document any, when store.Condition) error {
	data, err := json.Marshal(document)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", f.Store.URL(key), err)
	}
	return f.Store.Put(ctx, key, append(data, '\n'), when)
}
