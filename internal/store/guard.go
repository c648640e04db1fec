package store

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Guard limits the endpoints that a Connector calls. Whatever it lists, it
// refuses the addresses at which clouds hand out a machine's credentials.
type Guard struct {
	// Endpoints are the allowed ones, such as https://s3.example.net:9000 or
	// https://*.example.net. With none, any is allowed.
	Endpoints []string
}

// Metadata services that are not link-local: AWS's and Google's over IPv6,
// Alibaba's, and the IPv4 link-local range as NAT64 presents it.
var metadataRanges = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"),
	netip.MustParsePrefix("fd20:ce::254/128"),
	netip.MustParsePrefix("100.100.100.200/32"),
	netip.MustParsePrefix("64:ff9b::169.254.0.0/112"),
}

// Validate reports an entry that is no endpoint, and so would never match.
func (g Guard) Validate() error {
	for _, entry := range g.Endpoints {
		if _, err := (Location{Endpoint: entry}).endpoint(); err != nil || entry == "" {
			return errorf(InvalidLocation, "the allowed endpoint %q must be https://HOST[:PORT] or http://HOST[:PORT]",
				entry)
		}
	}
	return nil
}

func (g Guard) checkEndpoint(endpoint *url.URL) error {
	// Behind a proxy the dialler sees only the proxy, so a literal address is checked here too.
	if address, err := netip.ParseAddr(endpoint.Hostname()); err == nil {
		if err := checkAddress(address); err != nil {
			return err
		}
	}
	allowsIt := func(entry string) bool { return allows(entry, endpoint) }
	if len(g.Endpoints) > 0 && !slices.ContainsFunc(g.Endpoints, allowsIt) {
		return errorf(EndpointRefused, "the endpoint %s is not among those that the operator's administrator allows",
			endpoint)
	}
	return nil
}

func allows(entry string, endpoint *url.URL) bool {
	allowed, err := url.Parse(entry)
	if err != nil || allowed.Scheme != endpoint.Scheme || port(allowed) != port(endpoint) {
		return false
	}
	host, pattern := strings.ToLower(endpoint.Hostname()), strings.ToLower(allowed.Hostname())
	if domain, ok := strings.CutPrefix(pattern, "*."); ok {
		return strings.HasSuffix(host, "."+domain)
	}
	return host == pattern
}

func port(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}

// checkAddress is applied to each address that is dialled, after any name has been resolved.
func checkAddress(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	if address.IsLinkLocalUnicast() || address.IsMulticast() ||
		slices.ContainsFunc(metadataRanges, func(p netip.Prefix) bool { return p.Contains(address) }) {
		return errorf(EndpointRefused, "the endpoint's address %s is link-local or a metadata service's, "+
			"and is never called", address)
	}
	return nil
}
