package store

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// WorkloadIdentity returns this process's own identity, from the variables that a cluster sets for
// a web identity, such as IRSA, or for EKS Pod Identity. Whoever is given it acts as this process.
// It is renewed as it expires.
func WorkloadIdentity() (Access, error) {
	if file := os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"); file != "" {
		return Access{credentials: credentials.New(webIdentity(file))}, nil
	}
	if agent := os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI"); agent != "" {
		return Access{credentials: credentials.New(podIdentity(agent))}, nil
	}
	return Access{}, errorf(InvalidCredentials,
		"there is no workload identity: "+
			"neither AWS_WEB_IDENTITY_TOKEN_FILE nor AWS_CONTAINER_CREDENTIALS_FULL_URI is set")
}

// webIdentity assumes the role AWS_ROLE_ARN with the token in a file.
func webIdentity(file string) identity {
	endpoint := "https://sts.amazonaws.com"
	if region := os.Getenv("AWS_REGION"); strings.HasPrefix(region, "cn-") {
		endpoint = "https://sts." + region + ".amazonaws.com.cn"
	} else if region != "" {
		endpoint = "https://sts." + region + ".amazonaws.com"
	}
	provider := &credentials.STSWebIdentity{
		// Without a client and an endpoint of its own, the provider would send the token to the tenant's store.
		Client:      &http.Client{Transport: newTransport(nil, defaultTimeout), Timeout: defaultTimeout},
		STSEndpoint: cmp.Or(os.Getenv("AWS_ENDPOINT_URL_STS"), endpoint),
		RoleARN:     os.Getenv("AWS_ROLE_ARN"),
	}
	credentials.WithWebIdentityTokenFile(file)(provider)
	failure := fmt.Sprintf("cannot assume the role %q at %s; check its token and the role's trust policy",
		provider.RoleARN, provider.STSEndpoint)
	return identity{provider, failure}
}

// podIdentity asks the node's agent, with the token in AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE.
func podIdentity(agent string) identity {
	// The agent's address is link-local and no tenant's choice, so this client has no guard and no proxy.
	// With an endpoint of its own, the provider cannot fall back on the machine's metadata service.
	provider := &credentials.IAM{
		Client:   &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: defaultTimeout},
		Endpoint: agent,
	}
	return identity{provider, "gets no credentials from " + agent +
		"; check the Pod Identity agent, and the ServiceAccount's association with a role"}
}

// identity tells a failure to get credentials from a failure of the store.
type identity struct {
	credentials.Provider
	failure string
}

func (i identity) RetrieveWithCredContext(c *credentials.CredContext) (credentials.Value, error) {
	value, err := i.Provider.RetrieveWithCredContext(c)
	if err != nil {
		return value, errorf(InvalidCredentials, "the workload identity %s", i.failure)
	}
	return value, nil
}
