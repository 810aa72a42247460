package web

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/a-h/templ"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
)

const (
	lagPoints         = 700
	chartedPartitions = 14 * 24
	listedRows        = 8
)

// subject is the table that a page is about.
type subject struct {
	queries.Table
	settings queries.Settings
	zone     *time.Location
	now      chrono.Instant
}

func (s *Site) subject(r *http.Request) (t subject, err error) {
	name := r.PathValue("name")
	if t.Table, err = queries.TableNamed(r.Context(), s.DB, name); errors.Is(err, sql.ErrNoRows) {
		return t, notFound(fmt.Sprintf("No table is named “%s”.", name))
	} else if err != nil {
		return t, err
	}
	t.settings, err = queries.SettingsOf(r.Context(), s.DB, name)
	t.zone, t.now = t.settings.Zone(), s.now()
	return t, err
}

func tableURL(name string) string { return "/tables/" + url.PathEscape(name) }

func (t subject) hasAmount() bool { return t.settings.Of("amount").Value != "" }

// tableView is what a table's page shows.
type tableView struct {
	subject
	histogram   []queries.Bucket
	lags        []queries.Lag
	partitions  []queries.Partition // oldest first
	mostChanged []queries.Partition
	records     []queries.Record
	splits      []queries.Split
	incidents   []queries.Incident
}

func (s *Site) table(r *http.Request) (templ.Component, error) {
	t, err := s.subject(r)
	if err != nil {
		return nil, err
	}
	ctx, v := r.Context(), tableView{subject: t}
	var errs [7]error
	v.histogram, errs[0] = queries.Histogram(ctx, s.DB, t.Name)
	v.lags, errs[1] = queries.Lags(ctx, s.DB, t.Name, lagPoints)
	// A few stray rows from the future must not push the present off the chart.
	untilNow := chrono.Span{Start: chrono.Earliest, End: max(t.now, t.LastCommitAt)}
	v.partitions, errs[2] = queries.Partitions(ctx, s.DB, t.Name, untilNow, chartedPartitions)
	v.mostChanged, errs[3] = queries.MostChanged(ctx, s.DB, t.Name, listedRows)
	v.records, errs[4] = queries.Records(ctx, s.DB, t.Name, chrono.Always, 0, listedRows)
	v.splits, errs[5] = queries.Splits(ctx, s.DB, t.Name, listedRows)
	v.incidents, errs[6] = queries.Incidents(ctx, s.DB, t.Name, listedRows)
	slices.Reverse(v.partitions)
	return tablePage(v), errors.Join(errs[:]...)
}
