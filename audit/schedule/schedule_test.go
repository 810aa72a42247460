package schedule

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/sim"
)

func TestNewTablesAndCommitsArePickedUpBesideABrokenTable(t *testing.T) {
	auditor, err := audit.Open(t.Context(), filepath.Join(t.TempDir(), "audit.duckdb"))
	require.NoError(t, err)
	defer func() { require.NoError(t, auditor.Close()) }()
	warehouse, now := t.TempDir(), chrono.FromMillis(time.Now().UnixMilli())
	first := sim.Create(filepath.Join(warehouse, "first"), now, sim.Options{})

	s := New(auditor, slog.New(slog.DiscardHandler), func(ctx context.Context) (Plan, error) {
		targets, err := new(audit.Lake).Discover(ctx, warehouse)
		return Plan{Targets: append(targets, audit.Target{Address: filepath.Join(warehouse, "broken"), Name: "broken"}), Interval: 50 * time.Millisecond}, err
	})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { s.Run(ctx) })
	reaches := func(want string) {
		require.Eventually(t, func() bool {
			var got string
			err := auditor.DB().QueryRowContext(ctx, "SELECT string_agg(concat(table_name, commits), ' ' ORDER BY table_name) FROM tables").Scan(&got)
			return err == nil && got == want
		}, time.Minute, 20*time.Millisecond, want)
	}
	reaches("broken first0")
	first.Commit(sim.Commit{At: now})
	sim.Create(filepath.Join(warehouse, "second"), now, sim.Options{})
	reaches("broken first1 second0")
}
