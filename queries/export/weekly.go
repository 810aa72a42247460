package export

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
)

// Detail is what a weekly report has a row for.
type Detail string

// The details of a weekly report.
const (
	Tables     Detail = "tables"
	Partitions Detail = "partitions"
	Records    Detail = "records"
)

// ParseDetail reads the value of --detail; the empty text means Tables.
func ParseDetail(text string) (Detail, error) {
	if d := cmp.Or(Detail(text), Tables); d == Tables || d == Partitions || d == Records {
		return d, nil
	}
	return "", fmt.Errorf("%q is not a detail of the report: use tables, partitions or records", text)
}

// Weekly writes the late-data report of a week. The command and the route both come here.
func Weekly(ctx context.Context, w io.Writer, db *sql.DB, week chrono.Week, detail Detail) error {
	result, err := queries.Named(ctx, db, "read/weekly_"+string(detail), sql.Named("week", week.String()),
		sql.Named("before", week.Previous().Start), sql.Named("start", week.Start), sql.Named("end", week.End))
	if err != nil {
		return err
	}
	defer result.Close()
	return Spreadsheet(w, result, week.Zone)
}
