package sandbox

import (
	"context"
	"database/sql"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/dustin/go-humanize"

	"github.com/tidemark-audit/tidemark/audit/internal/store"
	"github.com/tidemark-audit/tidemark/queries"
)

const (
	workerName      = "tidemark-sql-worker"
	exitOutOfMemory = 9

	replyRows  = 1000
	replyBytes = 1 << 20
)

type request struct {
	Path, Query string
	Changed     bool // the replica, since the last request
	Limits      queries.Limits
}

// reply is a piece of an answer. The first has the columns.
type reply struct {
	Columns           []queries.Column
	Rows              [][]sql.NullString
	Error             string
	Done, OutOfMemory bool
}

// A worker is this same program under another name. Starting it here lets every binary that has a Sandbox be one, tests too.
func init() {
	if len(os.Args) == 1 && os.Args[0] == workerName {
		serve()
	}
}

// serve answers requests until its parent is gone.
func serve() {
	requests, replies := make(chan request), gob.NewEncoder(os.Stdout)
	go func() {
		for in := gob.NewDecoder(os.Stdin); ; {
			var r request
			if in.Decode(&r) != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	ctx, base := context.Background(), residentBytes()
	var db *store.Store
	var memory int64
	for r := range requests {
		stop := watchMemory(base + r.Limits.Memory)
		if db != nil && (r.Changed || r.Limits.Memory != memory) {
			_ = db.Close()
			db = nil
		}
		var last reply
		var err error
		if memory = r.Limits.Memory; db == nil {
			// Less than the limit, so that DuckDB drops what it has cached before the watch ends it.
			db, err = store.OpenForQueries(ctx, r.Path, memory*3/4)
		}
		if err == nil {
			last, err = answer(ctx, db.DB(), r, replies)
		}
		if stop(); err != nil {
			e, fromDuckDB := errors.AsType[*duckdb.Error](err)
			last = reply{Error: err.Error(), OutOfMemory: fromDuckDB && e.Type == duckdb.ErrorTypeOutOfMemory}
			memory = 0 // the error may have been fatal, so the next query opens it again
		}
		last.Done = true
		_ = replies.Encode(last)
	}
}

// answer sends all of a result but its last piece.
func answer(ctx context.Context, db *sql.DB, r request, replies *gob.Encoder) (piece reply, _ error) {
	result, err := queries.AdHoc(ctx, db, r.Query, r.Limits.Rows+1)
	if err != nil {
		return piece, err
	}
	defer result.Close()
	var rows, bytes int64
	send := func() error {
		defer func() { piece, bytes = reply{}, 0 }()
		return replies.Encode(piece)
	}
	piece.Columns = result.Columns
	err = result.Each(func(row []sql.NullString) error {
		if rows++; rows > r.Limits.Rows {
			return errors.Join(send(), fmt.Errorf("the result was cut short at the limit of %s rows: ask for fewer, or raise sql.rows in the config", humanize.Comma(r.Limits.Rows)))
		}
		for _, value := range row {
			if bytes += int64(len(value.String)); bytes > queries.MaxAnswerBytes {
				return fmt.Errorf("a row is larger than the limit of %d MB", queries.MaxAnswerBytes>>20)
			}
		}
		if piece.Rows = append(piece.Rows, slices.Clone(row)); len(piece.Rows) == replyRows || bytes >= replyBytes {
			return send()
		}
		return nil
	})
	return piece, err
}

// watchMemory ends the process once it holds more than a limit.
func watchMemory(limit int64) (stop func()) {
	ticks, done := time.NewTicker(5*time.Millisecond), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticks.C:
				if residentBytes() > limit {
					syscall.Exit(exitOutOfMemory)
				}
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticks.Stop()
		close(done)
	}
}

func residentBytes() int64 {
	var size, resident int64
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &size, &resident)
		return resident * int64(os.Getpagesize())
	}
	var usage syscall.Rusage // macOS tells only the peak
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Maxrss
}
