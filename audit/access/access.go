// Package access tells who made a request to a server, and what they may do.
package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Role is what somebody may do. Each includes those before it.
type Role uint8

// The roles.
const (
	Nobody   Role = iota
	Viewer        // reads
	Local         // may also have watched tables audited now: anybody, on loopback without authentication
	Operator      // may also sign off and silence
	Owner         // may do anything: whoever can read the file beside the database
)

// Identity is who made a request.
type Identity struct {
	Name     string
	Role     Role
	LoggedIn bool // with a password
}

// Account is a machine with a token, or a person with a password.
type Account struct {
	Name, Secret string
	Role         Role
}

// Proxy is a single-sign-on proxy, which names the user in a header.
type Proxy struct {
	Header    string
	From      []netip.Prefix
	Operators []string
}

// Settings is the key auth of the config.
type Settings struct {
	Tokens, Users []Account
	Proxy         Proxy
}

// Enabled reports whether requests must say who made them.
func (s Settings) Enabled() bool { return len(s.Tokens)+len(s.Users) > 0 || s.Proxy.Header != "" }

// Guard identifies the requests of one server.
type Guard struct {
	Settings   func() Settings
	OwnerToken string
	Anonymous  Role // of anybody, unless the settings are Enabled
	Now        func() time.Time

	logins logins
}

func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

// Identify passes over a credential that it does not know, since a proxy may add its own.
func (g *Guard) Identify(r *http.Request) Identity {
	settings := g.Settings()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && token != "" {
		for _, a := range append([]Account{{Secret: g.OwnerToken, Role: Owner}}, settings.Tokens...) {
			if same(token, a.Secret) {
				return Identity{Name: a.Name, Role: a.Role}
			}
		}
	}
	if !settings.Enabled() {
		return Identity{Role: g.Anonymous}
	}
	if who := settings.Proxy.identify(r); who.Role != Nobody {
		return who
	}
	return g.resume(r, settings)
}

// identify refuses a header that comes twice, of which one would be the client's.
func (p Proxy) identify(r *http.Request) Identity {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	names := r.Header.Values(p.Header)
	if err != nil || len(names) != 1 || names[0] == "" || !slices.ContainsFunc(p.From, func(from netip.Prefix) bool { return from.Contains(peer.Addr().Unmap()) }) {
		return Identity{}
	}
	if slices.Contains(p.Operators, names[0]) {
		return Identity{Name: names[0], Role: Operator}
	}
	return Identity{Name: names[0], Role: Viewer}
}

type contextKey struct{}

// With returns a request that carries an identity.
func With(r *http.Request, who Identity) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), contextKey{}, who))
}

// Of returns the identity that a request carries, or else Nobody's.
func Of(r *http.Request) Identity {
	who, _ := r.Context().Value(contextKey{}).(Identity)
	return who
}
