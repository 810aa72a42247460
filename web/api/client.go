package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidemark-audit/tidemark/audit/advice"
	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/service"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// Client has a server do what a service.Service does.
type Client struct {
	URL   string `json:"url"`
	Token string `json:"token"`

	// FromAfar is set unless the token is the one that the server keeps beside its database.
	FromAfar bool `json:"-"`
}

// call posts a body, unless it is nil, and copies the answer to w.
func (c *Client) call(ctx context.Context, w io.Writer, path string, body []byte) error {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if request.Header.Set("Content-Type", "application/json"); c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach the server: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		_, err = io.Copy(w, response.Body)
		return err
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10))
	var waiting notYet
	if response.StatusCode == http.StatusNotFound && json.Unmarshal(text, &waiting.Answer) == nil && waiting.Reason != "" {
		return waiting
	}
	var answer errorBody
	if json.Unmarshal(text, &answer) != nil || answer.Error == "" {
		answer.Error = fmt.Sprintf("the server answered %s: %.200s", response.Status, text)
	}
	if response.StatusCode == http.StatusBadRequest {
		return service.UsageError{Err: errors.New(answer.Error)}
	}
	return errors.New(answer.Error)
}

func post[Answer, Request any](ctx context.Context, c *Client, path string, request Request) (Answer, error) {
	body, _ := json.Marshal(request)
	return ask[Answer](ctx, c, path, body)
}

// ask is call for an answer in JSON.
func ask[Answer any](ctx context.Context, c *Client, path string, body []byte) (answer Answer, _ error) {
	var text bytes.Buffer
	err := c.call(ctx, &text, path, body)
	if err == nil {
		err = json.Unmarshal(text.Bytes(), &answer)
	}
	return answer, err
}

// Advise is service.Service.Advise.
func (c *Client) Advise(ctx context.Context, name, target string) (advice.Advice, error) {
	return ask[advice.Advice](ctx, c, "/api/v1/tables/"+url.PathEscape(name)+"/advice?target="+url.QueryEscape(target), nil)
}

// Reruns is service.Service.Reruns.
func (c *Client) Reruns(ctx context.Context, r service.RerunsRequest) (service.Reruns, error) {
	return ask[service.Reruns](ctx, c, "/api/v1/reruns?"+url.Values{"table": r.Tables, "since": {r.Since}, "cursor": {r.Cursor}}.Encode(), nil)
}

// Status is service.Service.Status.
func (c *Client) Status(ctx context.Context, w io.Writer, name string, format export.Format) error {
	return c.call(ctx, w, strings.TrimSuffix("/api/v1/tables/"+url.PathEscape(name), "/")+"?format="+string(format), nil)
}

// SQL is service.Service.SQL.
func (c *Client) SQL(ctx context.Context, w io.Writer, query string, format export.Format) error {
	body, _ := json.Marshal(sqlRequest{query})
	return c.call(ctx, w, "/api/v1/sql?format="+string(format), body)
}

// Report is service.Service.Report.
func (c *Client) Report(ctx context.Context, w io.Writer, week string, detail export.Detail) error {
	return c.call(ctx, w, "/reports/weekly.csv?"+url.Values{"week": {week}, "detail": {string(detail)}}.Encode(), nil)
}

// Audit is service.Service.Audit, without progress.
func (c *Client) Audit(ctx context.Context, r service.AuditRequest, each func(service.Outcome)) error {
	outcomes, err := post[[]service.Outcome](ctx, c, "/api/v1/audits", r)
	for _, o := range outcomes {
		each(o)
	}
	return err
}

// Final asks the gate about each table.
func (c *Client) Final(ctx context.Context, names []string, through chrono.Through) ([]service.Answer, error) {
	answers := make([]service.Answer, len(names))
	for i, name := range names {
		var text bytes.Buffer
		err := c.call(ctx, &text, "/api/v1/tables/"+url.PathEscape(name)+"/final?through="+url.QueryEscape(string(through)), nil)
		if waiting, ok := errors.AsType[notYet](err); ok {
			answers[i] = waiting.Answer
		} else if err != nil {
			return nil, err
		} else if json.Unmarshal(text.Bytes(), &answers[i]) != nil || !answers[i].Final || answers[i].SnapshotID == nil {
			return nil, fmt.Errorf("%s does not answer as Tidemark does", c.URL)
		}
	}
	return answers, nil
}

// Alive reports whether the server that gave the token answers. Another may have taken its port.
func (c *Client) Alive(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return c.call(ctx, io.Discard, localPrefix+"alive", nil) == nil
}
