//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheArchiveAndGoInstallEachRunTheDemoAndAnAudit(t *testing.T) {
	dist, unpacked, installed := t.TempDir(), t.TempDir(), t.TempDir()
	in := func(folder, script string) {
		cmd := command("sh", "-ec", script, "sh", dist, installed)
		cmd.Dir = folder
		finish(t, cmd)
	}
	in("../../..", `make dist DIST="$1"; GOBIN="$2" go install ./cmd/tidemark`)
	in(dist, "sha256sum -c *.sha256")
	in(unpacked, `tar xzf "$1"/*.tar.gz --strip-components=1; bash -n completions/tidemark.bash`)
	for _, path := range strings.Fields(`LICENSE README.md docs/production.md tidemark.service completions/_tidemark completions/tidemark.fish licenses/go/LICENSE
		licenses/github.com/duckdb/duckdb-go-bindings/LICENSE licenses/github.com/apache/iceberg-go/NOTICE licenses/browser/echarts/LICENSE`) {
		require.FileExists(t, filepath.Join(unpacked, path))
	}
	table := writeTable(t, "", 100, false)
	for _, folder := range []string{unpacked, installed} {
		t.Setenv("TIDEMARK_E2E_BINARY", folder+"/tidemark")
		w := newWorkplace(t, "", "TMPDIR="+t.TempDir())
		require.Regexp(t, `^tidemark \d+\.\d+\.\d+.*\nDuckDB v2\..*\ndatabase format \d+\n`, w.run("version"))
		w.run("audit", table.Folder)
		require.Equal(t, "800", w.sql("SELECT arrived_rows FROM tables"))
		address, _ := freeAddress(t)
		demo := w.command("demo", "--listen", address)
		start(t, demo, address)
		require.Contains(t, w.run("status", "--server", address), "mobile.app_events")
		require.NoError(t, demo.Process.Signal(os.Interrupt))
		require.NoError(t, demo.Wait())
	}
}
