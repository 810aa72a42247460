// Package api is the JSON API, as openapi.yaml describes it, and its client.
package api

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/tidemark-audit/tidemark/audit/access"
	"github.com/tidemark-audit/tidemark/audit/service"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

//go:embed openapi.yaml
var description []byte

const maxRequestBytes = 1 << 20

// API serves a Service.
type API struct {
	Service *service.Service

	// Ready reports whether the server has its list of tables.
	Ready func() bool

	// Audited is called after a request to audit, which may have added a table.
	Audited func()
}

// handler writes an answer in a format, which it returns.
type handler func(w io.Writer, r *http.Request) (export.Format, error)

func (a *API) routes() map[string]handler {
	return map[string]handler{
		"GET /api/v1/tables":                  a.tables,
		"GET /api/v1/tables/{name}":           a.tables,
		"GET /api/v1/tables/{name}/final":     a.final,
		"GET /api/v1/tables/{name}/advice":    a.advice,
		"GET /api/v1/reruns":                  a.reruns,
		"POST /api/v1/sql":                    a.sql,
		"POST /api/v1/audits":                 needs(access.Local, a.audit),
		"POST /api/v1/tables/{name}/signoffs": needs(access.Operator, a.signOff),
		"POST /api/v1/silences":               needs(access.Operator, a.silence),
		"GET /api/v1/openapi.yaml": func(w io.Writer, _ *http.Request) (export.Format, error) {
			_, err := w.Write(description)
			return export.Table, err
		},
		"GET /healthz": func(w io.Writer, _ *http.Request) (export.Format, error) { return ok(w) },
		"GET /readyz":  a.ready,
	}
}

var contentTypes = map[export.Format]string{
	export.JSON: "application/json", export.CSV: "text/csv; charset=utf-8", export.Table: "text/plain; charset=utf-8",
}

// Handler returns the routes. An answer is whole or an error, never cut short.
func (a *API) Handler() http.Handler {
	mux := http.NewServeMux()
	routes := a.routes()
	maps.Copy(routes, a.localRoutes())
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
			w.Header().Set("Cache-Control", "no-store")
			answer := export.NewAnswer(r.Context())
			format, err := handle(answer, r)
			if err != nil {
				fail(w, err)
				return
			}
			w.Header().Set("Content-Type", contentTypes[format])
			_ = answer.Send(w)
		})
	}
	mux.HandleFunc("GET "+localPrefix+"backup", a.backup)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fail(w, statusError{http.StatusNotFound, errors.New("there is no such route: see /api/v1/openapi.yaml")})
	})
	return mux
}

// Unauthorized answers a request that does not say who made it.
func Unauthorized(w http.ResponseWriter) {
	fail(w, statusError{http.StatusUnauthorized, errors.New(`this server needs a token that it knows: set TIDEMARK_TOKEN for a command, or send "Authorization: Bearer TOKEN"`)})
}

type statusError struct {
	status int
	error
}

type errorBody struct {
	Error string `json:"error"`
}

func fail(w http.ResponseWriter, err error) {
	w.Header().Set("Content-Type", contentTypes[export.JSON])
	if answer, ok := errors.AsType[notYet](err); ok {
		w.WriteHeader(http.StatusNotFound)
		_ = json.NewEncoder(w).Encode(answer.Answer)
		return
	}
	status := http.StatusInternalServerError
	switch known, isKnown := errors.AsType[statusError](err); {
	case isKnown:
		status = known.status
	case errors.As(err, &service.UsageError{}):
		status = http.StatusBadRequest
	case errors.As(err, &service.NotFoundError{}):
		status = http.StatusNotFound
	case errors.Is(err, service.ErrNotAllowed):
		status = http.StatusForbidden
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(errorBody{err.Error()})
}

func formatOf(r *http.Request) (export.Format, error) {
	format, err := export.ParseFormat(cmp.Or(r.URL.Query().Get("format"), "json"))
	if err != nil {
		return "", service.UsageError{Err: err}
	}
	return format, nil
}

// decode reads a request's body; an empty one leaves into as it is.
func decode[T any](r *http.Request, into *T) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); errors.As(err, new(*http.MaxBytesError)) {
		return statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("the body is larger than the limit of %d MB", maxRequestBytes>>20)}
	} else if err != nil && !errors.Is(err, io.EOF) {
		return service.UsageError{Err: fmt.Errorf("the body is not the JSON that this route takes: %w", err)}
	}
	return nil
}

func (a *API) tables(w io.Writer, r *http.Request) (export.Format, error) {
	format, err := formatOf(r)
	if err != nil {
		return "", err
	}
	return format, a.Service.Status(r.Context(), w, r.PathValue("name"), format)
}

// inJSON writes an answer, unless there is an error.
func inJSON[T any](w io.Writer, answer T, err error) (export.Format, error) {
	if err != nil {
		return "", err
	}
	return export.JSON, json.NewEncoder(w).Encode(answer)
}

func (a *API) advice(w io.Writer, r *http.Request) (export.Format, error) {
	answer, err := a.Service.Advise(r.Context(), r.PathValue("name"), r.URL.Query().Get("target"))
	return inJSON(w, answer, err)
}

func (a *API) reruns(w io.Writer, r *http.Request) (export.Format, error) {
	query := r.URL.Query()
	answer, err := a.Service.Reruns(r.Context(), service.RerunsRequest{Tables: query["table"], Since: withPlus(query.Get("since")), Cursor: query.Get("cursor")})
	return inJSON(w, answer, err)
}

type sqlRequest struct {
	SQL string `json:"sql"`
}

func (a *API) sql(w io.Writer, r *http.Request) (export.Format, error) {
	var request sqlRequest
	format, err := formatOf(r)
	if err = cmp.Or(err, decode(r, &request)); err != nil {
		return "", err
	}
	if request.SQL == "" {
		return "", service.UsageError{Err: errors.New(`give the query as {"sql": "SELECT …"}`)}
	}
	err = a.Service.SQL(r.Context(), w, request.SQL, format)
	if errors.Is(err, queries.ErrBusy) {
		return "", statusError{http.StatusServiceUnavailable, err}
	}
	if err != nil {
		return "", statusError{http.StatusUnprocessableEntity, err}
	}
	return format, nil
}

func (a *API) ready(w io.Writer, r *http.Request) (export.Format, error) {
	switch { // anybody may ask, so the cause stays in the log
	case a.Service.Auditor.Trouble() != nil || a.Service.Auditor.DB().PingContext(r.Context()) != nil:
		return "", statusError{http.StatusServiceUnavailable, errors.New("the audit database cannot be written to")}
	case !a.Ready():
		return "", statusError{http.StatusServiceUnavailable, errors.New("the tables have not been listed yet")}
	default:
		return ok(w)
	}
}

func ok(w io.Writer) (export.Format, error) {
	_, err := io.WriteString(w, "ok\n")
	return export.Table, err
}
