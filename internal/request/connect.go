package request

import "example.com/surrogate-operator/internal/store"

// StoreArgs returns the flags that tell a pod how to reach a store. They hold no credential.
func StoreArgs(location store.Location, workloadIdentity bool) (args []string) {
	if location.Endpoint != "" {
		args = append(args, "--endpoint="+location.Endpoint)
	}
	if location.Region != "" {
		args = append(args, "--region="+location.Region)
	}
	if workloadIdentity {
		args = append(args, "--workload-identity")
	}
	return args
}

// Connect opens a store in a pod, with the keys in the variables that have the prefix.
func Connect(
	connector *store.Connector, location store.Location, prefix string, workloadIdentity bool,
) (store.Store, error) {
	access, found, err := store.FromEnv(prefix)
	if !found && workloadIdentity {
		access, err = store.WorkloadIdentity()
	}
	if err != nil {
		return nil, err
	}
	return connector.Connect(location, access)
}
