// Package web serves Tidemark's pages and downloads. Pages are rendered on the
// server; the browser only draws the charts that they describe.
package web

import (
	"bytes"
	"database/sql"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Site is the pages of one audit database.
type Site struct {
	DB         *sql.DB
	ReportZone func() *time.Location
	API        http.Handler // serves /api/, /healthz and /readyz
	Now        func() time.Time
	Log        *slog.Logger

	// LoopbackOnly refuses requests made under another host's name, which is how
	// a web page would reach a server on its reader's machine.
	LoopbackOnly bool
}

const contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Handler returns the site's routes.
func (s *Site) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.page(s.overview))
	mux.Handle("GET /tables/{name}", s.page(s.table))
	mux.Handle("GET /tables/{name}/partitions/{start}", s.page(s.partition))
	mux.HandleFunc("GET /reports/weekly.csv", s.weekly)
	mux.Handle("GET /static/", assets())
	for _, path := range []string{"GET /api/", "POST /api/", "GET /healthz", "GET /readyz"} {
		mux.Handle(path, s.API)
	}
	mux.Handle("GET /", s.page(func(*http.Request) (templ.Component, error) { return nil, notFound("There is no such page.") }))
	sameSite := http.NewCrossOriginProtection().Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.LoopbackOnly && !isLoopback(r.Host) {
			http.Error(w, "This server answers only to localhost. To reach it under another name, set --listen.", http.StatusMisdirectedRequest)
			return
		}
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		sameSite.ServeHTTP(w, r)
	})
}

func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

func (s *Site) now() chrono.Instant { return chrono.Of(s.Now()) }

// notFound is a request for something that is not there. Its text is shown to the reader.
type notFound string

func (n notFound) Error() string { return string(n) }

// page serves what load returns, or else a page that says what went wrong.
func (s *Site) page(load func(*http.Request) (templ.Component, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		content, err := load(r)
		if missing, ok := errors.AsType[notFound](err); ok {
			status, content = http.StatusNotFound, problemPage("Not found", missing.Error())
		} else if err != nil {
			s.logFailure(r, err)
			status, content = http.StatusInternalServerError, problemPage("This page failed", "The audit database could not be read. The server's log has the cause.")
		}
		var body bytes.Buffer
		if err := content.Render(r.Context(), &body); err != nil {
			s.logFailure(r, err)
			http.Error(w, "The page could not be rendered.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_, _ = body.WriteTo(w)
	})
}

func (s *Site) logFailure(r *http.Request, err error) {
	if r.Context().Err() == nil {
		s.Log.Error("request failed", "path", r.URL.Path, "error", err)
	}
}
