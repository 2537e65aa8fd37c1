package models

import (
	"cmp"
	"net/url"
	"os"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/endpoint"
	"github.com/drivel-go/drivel/internal/secret"
)

// CheckTokens is an error if opening all these classifiers would send one token to several hosts.
func CheckTokens(specs []Spec) error {
	hosts := map[string]string{}
	var named string
	for _, spec := range specs {
		u, err := url.Parse(spec.URI)
		if err != nil || !isURL(spec.URI) {
			continue
		}
		h := spec.HTTP
		variable := cmp.Or(h.TokenVariable, secret.ModelVariable)
		hasToken := h.TokenFrom != "" || os.Getenv(variable) != ""
		isForAnother := h.TokenHost != "" && !endpoint.IsAt(u, h.TokenHost)
		if hasToken && isForAnother {
			named = h.TokenHost
		}
		if !hasToken || isForAnother {
			continue
		}
		source := cmp.Or(secret.Pin(h.TokenFrom), variable)
		if first := hosts[source]; first != "" && !endpoint.IsAt(u, first) {
			return fault.InFlag("http-token-host", fault.Invalid("one token would go to both %s and %s; say whose it is, as in --http-token-host %[1]s", first, u.Host))
		}
		hosts[source] = u.Host
	}
	if named != "" && len(hosts) == 0 {
		return fault.Flag("http-token-host", "is %q, which no model's URL has; give it with any port, and with no scheme or path", named)
	}
	return nil
}
