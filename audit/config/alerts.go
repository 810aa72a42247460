package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/tidemark-audit/tidemark/audit/alert"
)

func (r *reader) alerts(n *yaml.Node, into *alert.Settings) {
	r.mapping(n, fields{
		"group": func(n *yaml.Node) { into.Group = parsed(r, n, ParseInterval) },
		"receivers": func(n *yaml.Node) {
			r.pairs(n, 0, func(name, value *yaml.Node) { into.Receivers = append(into.Receivers, r.receiver(name, value)) })
		},
	})
}

// receiver never repeats a URL or a secret in a fault.
func (r *reader) receiver(name, n *yaml.Node) alert.Receiver {
	receiver, faults := alert.Receiver{Name: name.Value}, len(r.faults)
	var owners, urls []string
	r.mapping(n, fields{
		"webhook": func(n *yaml.Node) { urls = append(urls, r.text(n)) },
		"slack":   func(n *yaml.Node) { urls, receiver.Slack = append(urls, r.text(n)), true },
		"secret":  func(n *yaml.Node) { receiver.Secret = r.text(n) },
		"owners":  func(n *yaml.Node) { owners = r.list(n) },
	})
	receiver.Wants = func(owner string) bool {
		return len(owners) == 0 || slices.ContainsFunc(owners, func(pattern string) bool { return matches(pattern, owner) })
	}
	receiver.URL = append(urls, "")[0]
	address, badURL := url.Parse(receiver.URL)
	_, badSecret := alert.Signer(receiver.Secret)
	var fault error
	switch {
	case len(r.faults) > faults:
	case len(urls) != 1:
		fault = errors.New("it needs either webhook or slack, with a URL")
	case badURL != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "":
		fault = errors.New("its URL must start with https:// or http://")
	case receiver.Slack != (receiver.Secret == ""):
		fault = errors.New("a webhook needs a secret to sign with, and Slack takes none")
	case !receiver.Slack && badSecret != nil:
		fault = errors.New("a secret that starts with whsec_ must go on in base64")
	}
	if fault != nil {
		r.fault(name, fmt.Errorf("receiver %s: %w", name.Value, fault))
	}
	return receiver
}
