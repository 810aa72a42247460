package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/access"
	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/service"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// The routes that change something. What they keep is signed with the caller's name.

var errNoOperator = statusError{http.StatusForbidden,
	errors.New("that needs an operator: give such a token, as TIDEMARK_TOKEN for a command, or run the command on the server's machine, with its --db")}

func needs(role access.Role, handle handler) handler {
	return func(w io.Writer, r *http.Request) (export.Format, error) {
		if access.Of(r).Role < role {
			return "", errNoOperator
		}
		return handle(w, r)
	}
}

func (a *API) audit(w io.Writer, r *http.Request) (export.Format, error) {
	var request service.AuditRequest
	if err := decode(r, &request); err != nil {
		return "", err
	}
	request.WatchedOnly = access.Of(r).Role < access.Owner
	outcomes := []service.Outcome{}
	err := a.Service.Audit(r.Context(), request, func(o service.Outcome) { outcomes = append(outcomes, o) })
	if err == nil && !request.WatchedOnly {
		a.Audited()
	}
	return inJSON(w, outcomes, err)
}

type signOffRequest struct {
	Through string `json:"through"`
	Note    string `json:"note"`
}

func (a *API) signOff(w io.Writer, r *http.Request) (export.Format, error) {
	var request signOffRequest
	if err := decode(r, &request); err != nil {
		return "", err
	}
	through, err := chrono.ParseThrough(request.Through)
	if err != nil {
		return "", service.UsageError{Err: err}
	}
	signOff := audit.SignOff{Through: through, By: access.Of(r).Name, Note: request.Note}
	outcome, err := a.Service.Finalize(r.Context(), service.FinalizeRequest{Target: r.PathValue("name"), SignOff: signOff, WatchedOnly: true})
	return inJSON(w, outcome, err)
}

type silenceRequest struct {
	Tables []string `json:"tables"`
	Kind   string   `json:"kind,omitempty"`
	Until  string   `json:"until"`
	Note   string   `json:"note,omitempty"`
}

type silenceAnswer struct {
	Summary string `json:"summary"`
}

func (a *API) silence(w io.Writer, r *http.Request) (export.Format, error) {
	var s silenceRequest
	if err := decode(r, &s); err != nil {
		return "", err
	}
	if len(s.Tables) == 0 {
		return "", service.UsageError{Err: errors.New(`name the tables to silence, or "*" for all`)}
	}
	said, err := a.Service.Silence(r.Context(), service.SilenceRequest{Tables: s.Tables, Kind: s.Kind, Until: s.Until, Note: s.Note, By: access.Of(r).Name})
	return inJSON(w, silenceAnswer{said}, err)
}

// Finalize is service.Service.Finalize.
func (c *Client) Finalize(ctx context.Context, r service.FinalizeRequest) (service.Outcome, error) {
	switch {
	case !c.FromAfar:
		return post[service.Outcome](ctx, c, localPrefix+"finalize", r)
	case len(r.Settings) > 0:
		return service.Outcome{}, service.UsageError{Err: service.ErrNotAllowed}
	default:
		return post[service.Outcome](ctx, c, "/api/v1/tables/"+url.PathEscape(r.Target)+"/signoffs", signOffRequest{string(r.Through), r.Note})
	}
}

// Silence is service.Service.Silence.
func (c *Client) Silence(ctx context.Context, r service.SilenceRequest) (string, error) {
	if !c.FromAfar {
		return post[string](ctx, c, localPrefix+"silence", r)
	}
	answer, err := post[silenceAnswer](ctx, c, "/api/v1/silences", silenceRequest{r.Tables, r.Kind, r.Until, r.Note})
	return answer.Summary, err
}
