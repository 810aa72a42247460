package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/http/httpguts"

	"github.com/tidemark-audit/tidemark/audit/access"
	"github.com/tidemark-audit/tidemark/queries"
)

// The keys that guard a server. No fault repeats a secret.

func (r *reader) auth(n *yaml.Node, into *access.Settings) {
	faults := len(r.faults)
	r.mapping(n, fields{
		"tokens": func(n *yaml.Node) { into.Tokens = r.accounts(n, "token", checkToken) },
		"users":  func(n *yaml.Node) { into.Users = r.accounts(n, "password", access.CheckPassword) },
		"proxy":  func(n *yaml.Node) { into.Proxy = r.proxy(n) },
	})
	if !into.Enabled() && len(r.faults) == faults {
		r.fault(n, errors.New("auth lets nobody in: give it tokens, users or proxy"))
	}
}

var bareVariable = regexp.MustCompile(`^\$[A-Za-z_]\w*$`)

func checkToken(token string) error {
	if len(token) < 16 || strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return errors.New(`a token needs at least 16 characters and no space: "openssl rand -hex 24" makes one`)
	}
	return nil
}

func (r *reader) accounts(n *yaml.Node, secretKey string, check func(string) error) (accounts []access.Account) {
	r.pairs(n, 0, func(name, value *yaml.Node) {
		a, faults := access.Account{Name: name.Value, Role: access.Viewer}, len(r.faults)
		r.mapping(value, fields{
			secretKey: func(n *yaml.Node) { a.Secret = r.text(n) },
			"role":    func(n *yaml.Node) { a.Role = parsed(r, n, parseRole) },
		})
		err := check(a.Secret)
		if bareVariable.MatchString(a.Secret) { // which anyone could guess
			err = errors.New("a variable of the environment needs braces: ${NAME}")
		}
		if err != nil && len(r.faults) == faults {
			r.fault(name, fmt.Errorf("%s: %w", name.Value, err))
		}
		accounts = append(accounts, a)
	})
	return accounts
}

func parseRole(text string) (access.Role, error) {
	if role := map[string]access.Role{"viewer": access.Viewer, "operator": access.Operator}[text]; role != access.Nobody {
		return role, nil
	}
	return access.Nobody, fmt.Errorf("%q is not a role: use viewer or operator", text)
}

func (r *reader) proxy(n *yaml.Node) (p access.Proxy) {
	faults := len(r.faults)
	r.mapping(n, fields{
		"header":    func(n *yaml.Node) { p.Header = r.text(n) },
		"operators": func(n *yaml.Node) { p.Operators = r.list(n) },
		"from": func(n *yaml.Node) {
			for _, text := range r.list(n) {
				from, err := netip.ParsePrefix(text)
				if address, notOne := netip.ParseAddr(text); notOne == nil {
					from = netip.PrefixFrom(address, address.BitLen())
				} else if err != nil || from.Bits() == 0 {
					r.fault(n, fmt.Errorf("%q is not the proxy's address or network, such as 10.0.0.5 or 10.0.0.0/24", text))
				}
				p.From = append(p.From, from)
			}
		},
	})
	if (!httpguts.ValidHeaderFieldName(p.Header) || len(p.From) == 0) && len(r.faults) == faults {
		r.fault(n, errors.New("proxy needs header, such as X-Forwarded-User, and from, with the addresses that are trusted to set it"))
	}
	return p
}

// TLS is the files of a server's certificate. They are read only by a server, since other commands may lack the right.
type TLS struct{ CertFile, KeyFile string }

// Load returns nil if there is none.
func (t TLS) Load() (*tls.Certificate, error) {
	if t == (TLS{}) {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("tls in the config: %w", err)
	}
	return &pair, nil
}

func (r *reader) tls(n *yaml.Node) (t TLS) {
	r.mapping(n, fields{"cert-file": func(n *yaml.Node) { t.CertFile = r.path(n) }, "key-file": func(n *yaml.Node) { t.KeyFile = r.path(n) }})
	if t.CertFile == "" || t.KeyFile == "" {
		r.fault(n, errors.New("tls needs cert-file and key-file"))
	}
	return t
}

func (r *reader) limits(n *yaml.Node) (l queries.Limits) {
	r.mapping(n, fields{
		"timeout": func(n *yaml.Node) { l.Timeout = parsed(r, n, ParseInterval) },
		"rows":    func(n *yaml.Node) { l.Rows = parsed(r, n, countUpTo(1e12)) },
		"memory": func(n *yaml.Node) {
			if l.Memory = parsed(r, n, ParseBudget); l.Memory > 0 && l.Memory < 200e6 {
				r.fault(n, errors.New("a query needs at least 200MB"))
			}
		},
	})
	return l
}

func countUpTo(most int64) func(string) (int64, error) {
	return func(text string) (int64, error) {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && n > 0 && n <= most {
			return n, nil
		}
		return 0, fmt.Errorf("%q is not a number from 1 to %d", text, most)
	}
}
