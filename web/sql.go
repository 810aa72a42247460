package web

import (
	"database/sql"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

const (
	shownRows  = 500
	shownCells = 20_000
	cellLength = 2000
)

type sqlView struct {
	*visit
	query string
	views loaded[[]viewHelp]

	held    bool // it came by a link on another site, and waits for the reader to run it
	fault   *queries.Fault
	columns []queries.Column
	rows    [][]sql.NullString
	more    bool
	took    time.Duration
}

// fromElsewhere reports whether another site made the browser ask. Such a site must not keep the server busy.
func (v *visit) fromElsewhere() bool { return v.Header.Get("Sec-Fetch-Site") == "cross-site" }

func (v *visit) userQuery() string { return strings.ReplaceAll(v.query.Get("q"), "\r\n", "\n") }

var errEnough = errors.New("enough rows")

func (s *Site) sql(v *visit) (templ.Component, error) {
	view := &sqlView{visit: v, query: v.userQuery(), held: v.fromElsewhere()}
	view.views.value, view.views.err = s.manual.read(v.Context(), s.DB)
	v.logFailure(view.views.err)
	if view.query == "" || view.held {
		return sqlPage(view), nil
	}
	began := time.Now()
	err := s.Query(v.Context(), view.query, func(result *queries.Result) error {
		view.columns = result.Columns
		return result.Each(func(row []sql.NullString) error {
			if view.more = len(view.rows) == shownRows || len(view.rows)*len(row) >= shownCells; view.more {
				return errEnough
			}
			view.rows = append(view.rows, view.shown(row))
			return nil
		})
	})
	if view.took = time.Since(began); err != nil && !errors.Is(err, errEnough) {
		view.fault = new(queries.Locate(view.query, err))
	}
	return sqlPage(view), nil
}

// shown puts times in the reader's zone, and shortens what would swamp the page.
func (v *sqlView) shown(row []sql.NullString) []sql.NullString {
	row = slices.Clone(row)
	for i, cell := range row {
		if len(cell.String) > cellLength {
			row[i].String = strings.ToValidUTF8(cell.String[:cellLength], "") + "… (cut short here)"
		} else if v.columns[i].Kind != queries.KindTime {
			continue
		} else if t, err := time.Parse(time.RFC3339Nano, cell.String); err == nil {
			row[i].String = t.In(v.zone).Format("2006-01-02 15:04:05.999999 MST")
		}
	}
	return row
}

func (s *Site) resultAsCSV(v *visit) (file, error) {
	return s.result(v, "result.csv", csvType, func(w io.Writer, result *queries.Result) error { return export.Spreadsheet(w, result, v.zone) })
}

func (s *Site) resultAsJSON(v *visit) (file, error) {
	return s.result(v, "result.json", "application/json", export.JSON.Write)
}

func (s *Site) result(v *visit, name, contentType string, write func(io.Writer, *queries.Result) error) (file, error) {
	if v.fromElsewhere() {
		return file{}, refusal{http.StatusForbidden, "The query was not run", "A link on another site cannot run a query. Paste the address into the browser to run it."}
	}
	answer := export.NewAnswer(v.Context())
	if err := s.Query(v.Context(), v.userQuery(), func(result *queries.Result) error { return write(answer, result) }); err != nil {
		return file{}, refusal{http.StatusUnprocessableEntity, "The query failed", err.Error()}
	}
	return file{name, contentType, answer.Send}, nil
}
