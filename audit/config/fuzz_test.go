package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzConfig(f *testing.F) {
	for _, seed := range []string{
		"interval: 1m\nbudget: 1GB\ndefaults: &d {grace: 5m, by: [a, b]}\ntables: [{path: lake, <<: *d}, {match: 'a.*', engine: trino}]\ntrino: {url: 'http://localhost'}",
		"auth: {tokens: {ci: {token: 0123456789abcdef}}, proxy: {header: X-User, from: [10.0.0.0/8]}}\nsql: {rows: 5}\ntls: {cert-file: a, key-file: b}",
		"catalogs: {a: &a {uri: 'sqlite:///x', s3: {region: '${HOME}'}, <<: *a}}\nalerts: {receivers: {x: {slack: 'https://x'}}}",
	} {
		f.Add([]byte(seed))
	}
	f.Setenv("HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := parse("fuzz.yaml", data); err != nil {
			require.Contains(t, err.Error(), "fuzz.yaml", "a fault names the file")
		} else {
			require.NotNil(t, c.ReportZone)
			require.GreaterOrEqual(t, min(int64(c.Interval), c.Budget, c.SQL.Memory), int64(0))
		}
	})
}
