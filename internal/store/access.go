package store

import (
	"os"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The keys of a Secret.
const (
	accessKeyID          = "AWS_ACCESS_KEY_ID"
	secretAccessKey      = "AWS_SECRET_ACCESS_KEY"
	sessionToken         = "AWS_SESSION_TOKEN"
	certificateAuthority = "ca.crt"
)

// Access is one identity, and the authority that it trusts beside the system's.
// The zero value is anonymous. There is no chain of providers to fall through,
// so nothing ever asks an instance metadata service.
type Access struct {
	credentials *credentials.Credentials
	authority   string
}

// Anonymous reports whether requests go unsigned.
func (a Access) Anonymous() bool { return a.credentials == nil }

// Unsigned returns anonymous access that trusts the same authority.
func (a Access) Unsigned() Access { return Access{authority: a.authority} }

// FromSecret returns the access that a Secret's data gives.
func FromSecret(data map[string][]byte) (Access, error) {
	// A key that was saved by echo or an editor ends in a newline.
	value := func(key string) string { return strings.TrimSpace(string(data[key])) }
	for _, key := range []string{accessKeyID, secretAccessKey} {
		if value(key) == "" {
			return Access{}, errorf(InvalidCredentials, "%s is missing or empty", key)
		}
	}
	return Access{
		credentials: credentials.NewStaticV4(value(accessKeyID), value(secretAccessKey), value(sessionToken)),
		authority:   value(certificateAuthority),
	}, nil
}

// EnvVar is an environment variable that a pod takes from one key of a Secret.
type EnvVar struct {
	Name, Key string
	Optional  bool
}

// SecretEnv returns the variables that pass a Secret to FromEnv in a pod.
func SecretEnv(prefix string) []EnvVar {
	return []EnvVar{
		{Name: prefix + accessKeyID, Key: accessKeyID},
		{Name: prefix + secretAccessKey, Key: secretAccessKey},
		{Name: prefix + sessionToken, Key: sessionToken, Optional: true},
		{Name: prefix + "S3_CA_CERTIFICATE", Key: certificateAuthority, Optional: true},
	}
}

// FromEnv returns the access that the variables of SecretEnv give, and whether they hold a key.
func FromEnv(prefix string) (Access, bool, error) {
	data := map[string][]byte{}
	for _, v := range SecretEnv(prefix) {
		data[v.Key] = []byte(os.Getenv(v.Name))
	}
	if len(data[accessKeyID]) == 0 && len(data[secretAccessKey]) == 0 {
		return Access{authority: string(data[certificateAuthority])}, false, nil
	}
	access, err := FromSecret(data)
	return access, true, err
}

// FromUser returns the access of the person who runs a command: the keys in the
// environment, else a workload identity, else a profile of ~/.aws/credentials, else none.
func FromUser() (Access, error) {
	access, found, err := FromEnv("")
	if err != nil {
		return Access{}, err
	}
	if !found {
		if access.credentials, err = ambientCredentials(); err != nil {
			return Access{}, err
		}
	}
	if file := os.Getenv("AWS_CA_BUNDLE"); file != "" {
		bundle, err := os.ReadFile(file)
		if err != nil {
			return Access{}, errorf(UntrustedCertificate, "AWS_CA_BUNDLE: %v", err)
		}
		access.authority = string(bundle)
	}
	return access, nil
}

// ambientCredentials returns nil if the user has none.
func ambientCredentials() (*credentials.Credentials, error) {
	if identity, err := WorkloadIdentity(); err == nil {
		return identity.credentials, nil
	}
	profile := credentials.NewFileAWSCredentials("", "")
	value, err := profile.GetWithContext(nil)
	if err == nil && value.AccessKeyID != "" {
		return profile, nil
	}
	if name := os.Getenv("AWS_PROFILE"); name != "" {
		return nil, errorf(InvalidCredentials,
			"the profile %q has no keys; run: eval \"$(aws configure export-credentials --format env)\"", name)
	}
	return nil, nil
}
